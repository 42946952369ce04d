// A multiply and add behind a mode.
module hidden_product(input [5:0] a, b, c, input [1:0] mode, output [11:0] out);
  wire [11:0] product = a * b;
  wire [11:0] mixed = (a ^ c) * (b + c);
  assign out = mode == 0 ? product : mode == 1 ? product + c : mode == 2 ? mixed : (mixed ^ product) & 12'hf6d;
endmodule
