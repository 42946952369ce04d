// A bit stream's last 24 bits raise a privilege.
module serial_code(input clk, rst, line, input [1:0] level, output [1:0] out);
  reg [23:0] history;
  reg open;
  always @(posedge clk or posedge rst)
    if (rst) begin history <= 0; open <= 0; end
    else begin history <= {history[22:0], line}; open <= open | history == 24'h8e35d2; end
  assign out = level | {2{open}};
endmodule
