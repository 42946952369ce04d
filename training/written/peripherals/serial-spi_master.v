// SPI master, all four modes.
module spi_master(
  input clk, rst, go, cpol, cpha, miso,
  input [7:0] div, tx,
  output reg [7:0] rx,
  output sck, mosi,
  output reg cs_n, done
);
reg [7:0] cnt, sh;
reg [4:0] edges;
assign sck = edges[0] ^ cpol;
assign mosi = sh[7];
always @(posedge clk) begin
  done <= 0;
  if (rst) begin
    cs_n <= 1;
    edges <= 0;
  end else if (cs_n) begin
    cnt <= 0;
    if (go) begin
      sh <= tx;
      cs_n <= 0;
    end
  end else if (cnt != div)
    cnt <= cnt + 1;
  else begin
    cnt <= 0;
    if (edges == 16) begin
      edges <= 0;
      cs_n <= 1;
      done <= 1;
    end else begin
      edges <= edges + 1;
      if (edges[0] == cpha)
        rx <= {rx[6:0], miso};
      else if (edges != 0)
        sh <= sh << 1;
    end
  end
end
endmodule
