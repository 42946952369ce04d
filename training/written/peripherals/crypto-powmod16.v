// A student's 16-bit modular power, with the multiply and remainder operators.
module powmod(clk, reset, start, base, exp, modulus, answer, finished);
input clk, reset, start;
input [15:0] base, exp, modulus;
output [15:0] answer;
output finished;
reg [15:0] answer, b, e, acc;
reg [1:0] state;
reg finished;
reg [7:0] steps; // for the lab report
wire [31:0] product = (state == 1 ? acc : b) * b;
wire [15:0] reduced = product % modulus;
always @(posedge clk) begin
  if (reset) begin
    state <= 0;
    finished <= 0;
  end else if (state == 0) begin
    if (start) begin
      b <= base;
      e <= exp;
      acc <= 1;
      steps <= 0;
      finished <= 0;
      state <= 1;
    end
  end else if (state == 1) begin
    if (e[0]) acc <= reduced;
    state <= 2;
  end else if (state == 2) begin
    b <= reduced;
    e <= e >> 1;
    steps <= steps + 1;
    state <= e[15:1] == 0 ? 3 : 1;
  end else begin
    answer <= acc;
    finished <= 1;
    state <= 0;
  end
end
endmodule
