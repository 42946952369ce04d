// SHA-1 compression, one step a clock.
module sha1(input clk, rst, init, next, input [511:0] block,
  output reg [159:0] h, output reg busy);
reg [31:0] a, b, c, d, e, f, k;
reg [511:0] w;
reg [6:0] t;
wire [31:0] x = w[511:480] ^ w[447:416] ^ w[255:224] ^ w[95:64];
always @* begin
  f = b ^ c ^ d;
  if (t < 20) begin
    f = (b & c) | (~b & d);
    k = 32'h5A827999;
  end else if (t < 40)
    k = 32'h6ED9EBA1;
  else if (t < 60) begin
    f = (b & c) | (b & d) | (c & d);
    k = 32'h8F1BBCDC;
  end else
    k = 32'hCA62C1D6;
end
always @(posedge clk)
  if (rst || init) begin
    h <= 160'h67452301_EFCDAB89_98BADCFE_10325476_C3D2E1F0;
    busy <= 0;
  end else if (!busy) begin
    {a, b, c, d, e} <= h;
    w <= block;
    t <= 0;
    busy <= next;
  end else if (t == 80) begin
    h <= {h[159:128] + a, h[127:96] + b, h[95:64] + c, h[63:32] + d, h[31:0] + e};
    busy <= 0;
  end else begin
    a <= {a[26:0], a[31:27]} + f + e + k + w[511:480];
    b <= a;
    c <= {b[1:0], b[31:2]};
    d <= c;
    e <= d;
    w <= {w[479:0], x[30:0], x[31]};
    t <= t + 1;
  end
endmodule
