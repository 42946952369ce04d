// Execute-in-place SPI flash reader that wakes the chip first.
module flash_read(
  input clk, resetn, valid, miso,
  input [23:0] addr,
  output reg ready, csn, sck,
  output [31:0] rdata,
  output mosi
);
reg [31:0] sh;
reg [6:0] bits;
reg [9:0] pause;
reg awake;
assign mosi = sh[31];
assign rdata = {sh[7:0], sh[15:8], sh[23:16], sh[31:24]};
always @(posedge clk) begin
  ready <= 0;
  if (!resetn) begin
    csn <= 1; sck <= 0; bits <= 0; awake <= 0; pause <= 1023;
  end else if (pause)
    pause <= pause - 1;
  else if (bits) begin
    sck <= !sck;
    if (sck) begin
      sh <= {sh[30:0], miso};
      bits <= bits - 1;
    end
  end else if (!csn) begin
    csn <= 1;
    ready <= awake;
    awake <= 1;
    pause <= awake ? 2 : 500;
  end else if (!awake) begin
    sh <= 32'hAB000000;
    bits <= 8;
    csn <= 0;
  end else if (valid) begin
    sh <= {8'h03, addr};
    bits <= 64;
    csn <= 0;
  end
end
endmodule
