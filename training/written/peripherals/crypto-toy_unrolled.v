// A course's 16-bit cipher: three combinational rounds between two registers.
module toy_s(x, y);
input [3:0] x;
output [3:0] y;
reg [3:0] y;
always @(x)
  case (x)
    4'b0000: y = 4'b1010; 4'b0001: y = 4'b0011; 4'b0010: y = 4'b1101; 4'b0011: y = 4'b0110;
    4'b0100: y = 4'b0000; 4'b0101: y = 4'b1111; 4'b0110: y = 4'b1001; 4'b0111: y = 4'b0100;
    4'b1000: y = 4'b0111; 4'b1001: y = 4'b1100; 4'b1010: y = 4'b0010; 4'b1011: y = 4'b1011;
    4'b1100: y = 4'b1110; 4'b1101: y = 4'b0101; 4'b1110: y = 4'b1000; default: y = 4'b0001;
  endcase
endmodule

module toy_round(x, k, y);
input [15:0] x, k;
output [15:0] y;
wire [15:0] m = x ^ k;
toy_s s0(m[3:0], {y[12], y[8], y[4], y[0]});
toy_s s1(m[7:4], {y[13], y[9], y[5], y[1]});
toy_s s2(m[11:8], {y[14], y[10], y[6], y[2]});
toy_s s3(m[15:12], {y[15], y[11], y[7], y[3]});
endmodule

module toy_cipher(clk, en, pt, key, ct);
input clk, en;
input [15:0] pt;
input [31:0] key;
output [15:0] ct;
reg [15:0] ct, p;
wire [15:0] w1, w2, w3;
toy_round r1(p, key[31:16], w1);
toy_round r2(w1, key[27:12], w2);
toy_round r3(w2, key[21:6], w3);
always @(posedge clk)
  if (en) begin
    p <= pt;
    ct <= w3 ^ key[15:0];
  end
endmodule
