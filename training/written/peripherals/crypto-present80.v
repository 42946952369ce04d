// PRESENT-80 encryption, one round a clock.
module present80(
  input clk, rst_n, load,
  input [79:0] key,
  input [63:0] pt,
  output reg [63:0] ct,
  output reg done
);
localparam [63:0] SBOX = 64'h21748FE3DA09B65C;
reg [79:0] k;
reg [63:0] s;
reg [5:0] round;
wire [63:0] x = s ^ k[79:16];
wire [63:0] y, p;
wire [79:0] r = {k[18:0], k[79:19]};
genvar i;
generate
  for (i = 0; i < 16; i = i + 1)
    assign y[4*i +: 4] = SBOX[{x[4*i +: 4], 2'b00} +: 4];
  for (i = 0; i < 64; i = i + 1)
    assign p[16*(i%4) + i/4] = y[i];
endgenerate
always @(posedge clk) begin
  done <= 0;
  if (!rst_n)
    round <= 0;
  else if (load) begin
    s <= pt;
    k <= key;
    round <= 1;
  end else if (round == 32) begin
    ct <= x;
    done <= 1;
    round <= 0;
  end else if (round != 0) begin
    s <= p;
    k <= {SBOX[{r[79:76], 2'b00} +: 4], r[75:20], r[19:15] ^ round[4:0], r[14:0]};
    round <= round + 1;
  end
end
endmodule
