// Modbus RTU slave that takes write-single-register requests.
module modbus(
  input clk, rst, stb,
  input [7:0] d, station,
  output [15:0] address, value,
  output reg write, crc_error
);
reg [47:0] frame;
reg [15:0] crc, c;
reg [16:0] gap;
reg [3:0] n;
integer i;
assign {address, value} = frame[31:0];
always @* begin
  c = crc ^ d;
  for (i = 0; i < 8; i = i + 1)
    c = c[0] ? (c >> 1) ^ 16'hA001 : c >> 1;
end
always @(posedge clk) begin
  write <= 0;
  crc_error <= 0;
  if (rst) begin
    n <= 0;
    gap <= 0;
    crc <= 16'hffff;
  end else if (stb) begin
    gap <= 0;
    crc <= c;
    if (n < 6) frame <= {frame[39:0], d};
    if (n != 15) n <= n + 1;
  end else if (n != 0) begin
    gap <= gap + 1;
    if (gap == 87500) begin
      n <= 0;
      crc <= 16'hffff;
      if (crc != 0)
        crc_error <= 1;
      else if (n == 8 && frame[47:32] == {station, 8'h06})
        write <= 1;
    end
  end
end
endmodule
