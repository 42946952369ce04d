// 720p timing and one TMDS channel.
module tmds_encode (
  input clk, de,
  input [1:0] c,
  input [7:0] d,
  output reg [9:0] q
);
  reg [8:0] m;
  reg [3:0] ones_d, ones_m;
  reg signed [4:0] bias = 0;
  reg use_xnor;
  integer i;
  wire signed [4:0] balance = {1'b0, ones_m} - 5'd4;
  wire even = bias == 0 || balance == 0;
  wire invert = even ? !m[8] : bias[4] == balance[4];

  always @(*) begin
    ones_d = 0;
    ones_m = 0;
    for (i = 0; i < 8; i = i + 1) ones_d = ones_d + d[i];
    use_xnor = ones_d > 4 || (ones_d == 4 && !d[0]);
    m = {!use_xnor, d};
    for (i = 1; i < 8; i = i + 1) m[i] = m[i-1] ^ d[i] ^ use_xnor;
    for (i = 0; i < 8; i = i + 1) ones_m = ones_m + m[i];
  end

  always @(posedge clk) begin
    if (de) begin
      q <= {invert, m[8], m[7:0] ^ {8{invert}}};
      bias <= invert ? bias - balance + m[8] : bias + balance - !m[8];
    end else begin
      bias <= 0;
      case (c)
        0: q <= 10'b1101010100;
        1: q <= 10'b0010101011;
        2: q <= 10'b0101010100;
        3: q <= 10'b1010101011;
      endcase
    end
  end
endmodule

module dvi_out (
  input clk, rst,
  input [7:0] blue,
  output reg [10:0] x, y,
  output [9:0] symbol
);
  reg hs, vs;
  tmds_encode channel0 (clk, x < 1280 && y < 720, {vs, hs}, blue, symbol);

  always @(posedge clk) begin
    if (rst) begin
      x <= 0;
      y <= 0;
      hs <= 0;
      vs <= 0;
    end else begin
      x <= x == 1649 ? 0 : x + 1;
      if (x == 1649) y <= y == 749 ? 0 : y + 1;
      if (x == 1389) hs <= 1;
      if (x == 1429) hs <= 0;
      if (x == 1389 && y == 724) vs <= 1;
      if (x == 1389 && y == 729) vs <= 0;
    end
  end
endmodule
