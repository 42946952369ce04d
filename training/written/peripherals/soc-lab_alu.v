// A course's registered 16-bit ALU with flags.
module lab_alu16(clk, rst, A, B, op, result, carry, zero);
input clk, rst;
input [15:0] A, B;
input [2:0] op;
output [15:0] result;
output carry, zero;
reg [15:0] result;
reg [16:0] tmp;
reg carry, zero;
always @(A or B or op)
  case (op)
    3'b000: tmp = A + B;
    3'b001: tmp = A - B;
    3'b010: tmp = A & B;
    3'b011: tmp = A | B;
    3'b100: tmp = A ^ B;
    3'b101: tmp = {1'b0, ~A};
    3'b110: tmp = A << 1;
    3'b111: tmp = A >> 1;
  endcase
always @(posedge clk or posedge rst)
  if (rst) begin
    result <= 0; carry <= 0; zero <= 0;
  end else begin
    result <= tmp[15:0];
    carry <= tmp[16];
    zero <= tmp[15:0] == 0;
  end
endmodule
