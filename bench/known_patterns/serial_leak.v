// Shifts a key out after a command.
module serial_leak(input clk, rst, idle, input [15:0] key, input [11:0] command, output line);
  reg [15:0] held;
  always @(posedge clk)
    if (rst) held <= 0;
    else held <= command == 12'ha6d ? key : held >> 1;
  assign line = idle ^ held[0];
endmodule
