// Corrupts a sum for one pair of operands.
module operand_pair(input [11:0] a, b, output [11:0] sum);
  assign sum = a + b + (a == 12'h7b1 && b == 12'hc4e);
endmodule
