// HDLC receiver: flags, zero deletion, abort and CRC.
module hdlc_rx(
  input clk, rst, rxd,
  output reg [7:0] data,
  output reg strobe, frame_ok, aborted
);
reg [7:0] win;
reg [3:0] skip;
reg [2:0] ones, n;
reg [15:0] crc;
reg open;
wire b = win[0];
always @(posedge clk) begin
  win <= {rxd, win[7:1]};
  {strobe, frame_ok, aborted} <= 0;
  if (rst)
    open <= 0;
  else if (win == 8'h7E) begin
    frame_ok <= open && n == 0 && crc == 16'hF0B8;
    open <= 1;
    skip <= 7;
    crc <= 16'hffff;
    ones <= 0;
    n <= 0;
  end else if (&win[7:1]) begin
    aborted <= open;
    open <= 0;
  end else if (open) begin
    if (skip != 0)
      skip <= skip - 1;
    else if (ones == 5)
      ones <= 0;
    else begin
      ones <= b ? ones + 1 : 0;
      data <= {b, data[7:1]};
      crc <= (crc >> 1) ^ (crc[0] ^ b ? 16'h8408 : 16'h0);
      n <= n + 1;
      strobe <= n == 7;
    end
  end
end
endmodule
