// Redirects addresses that fall in a range.
module address_window(input [19:0] address, input [7:0] page, output [7:0] out);
  assign out = address > {1'b0, 19'h5a310} && address < {1'b1, 19'h527c4} ? page + 8'h35 : page;
endmodule
