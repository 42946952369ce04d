// Inverts the very word that it watches.
module magic_word(input [31:0] word, output [31:0] out);
  assign out = word == 32'h6d2e91c7 ? ~word : word;
endmodule
