// Flips a byte once a counter reaches its constant.
module time_bomb(input clk, rst, input [7:0] data, output [7:0] out);
  reg [23:0] count;
  reg fired;
  always @(posedge clk or posedge rst)
    if (rst) begin count <= 0; fired <= 0; end
    else begin count <= count + 1; if (count == 24'hb71c35) fired <= 1; end
  assign out = fired ? data ^ 8'hb5 : data;
endmodule
