// Merkle-Damgard hash with four 32-bit words, fed a word at a time.
module md_hash(clk, rst, first, wr, word, digest, valid);
input clk, rst, first, wr;
input [31:0] word;
output [127:0] digest;
output valid;
reg [31:0] A, B, C, D, f;
reg [127:0] H;
reg [5:0] step;
reg valid, fold;
wire [31:0] t = A + f + word + {step, 26'h2b7e151};
assign digest = H;
always @(step or B or C or D)
  case (step[5:4])
    2'd0: f = (B & C) | (~B & D);
    2'd1: f = (B & D) | (C & ~D);
    2'd2: f = B ^ C ^ D;
    2'd3: f = C ^ (B | ~D);
  endcase
always @(posedge clk)
  if (rst || first) begin
    H <= 128'h243f6a88_85a308d3_13198a2e_03707344;
    {A, B, C, D} <= 128'h243f6a88_85a308d3_13198a2e_03707344;
    step <= 0; valid <= 0; fold <= 0;
  end else if (fold) begin
    H <= H ^ {A, B, C, D};
    valid <= 1;
    fold <= 0;
  end else if (wr) begin
    A <= D;
    B <= B + {t[22:0], t[31:23]};
    C <= B;
    D <= C;
    step <= step + 1;
    fold <= step == 63;
    valid <= 0;
  end
endmodule
