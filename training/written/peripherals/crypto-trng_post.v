// Von Neumann corrector with a repetition health test.
module trng_post(
  input clk, rst, noise, read,
  output [31:0] random,
  output valid,
  output reg dead
);
reg [31:0] pool;
reg [5:0] fill, run;
reg [9:0] startup;
reg a, b, odd;
assign valid = fill == 32 && !dead;
assign random = valid ? pool : 0;
always @(posedge clk) begin
  a <= noise;
  b <= a;
end
always @(posedge clk)
  if (rst) begin
    run <= 0;
    dead <= 0;
  end else if (a != b)
    run <= 0;
  else if (run == 41)
    dead <= 1;
  else
    run <= run + 1;
always @(posedge clk)
  if (rst) begin
    startup <= 0; fill <= 0; odd <= 0;
  end else if (startup != 1023)
    startup <= startup + 1;
  else begin
    odd <= !odd;
    if (read && valid)
      fill <= 0;
    else if (odd && a != b && fill != 32) begin
      pool <= {pool[30:0], a};
      fill <= fill + 1;
    end
  end
endmodule
