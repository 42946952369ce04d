// Square-and-multiply exponentiation on a shift-add modular multiplier.
module modmul(input clk, go, input [31:0] a, b, n, output reg [31:0] p, output ready);
reg [5:0] i;
wire [33:0] t0 = {p, 1'b0} + (a[i[4:0] - 5'd1] ? b : 34'd0);
wire [33:0] t1 = t0 >= n ? t0 - n : t0;
assign ready = i == 0 && !go;
always @(posedge clk)
  if (go) begin
    p <= 0;
    i <= 32;
  end else if (i != 0) begin
    p <= t1 >= n ? t1 - n : t1;
    i <= i - 1;
  end
endmodule

module modexp(input clk, reset, ds, input [31:0] indata, exponent, modulus,
  output reg [31:0] result, output reg ready);
reg [31:0] e, base, acc, n;
reg go;
wire [31:0] sq, pr;
wire r0, r1;
modmul square(clk, go, base, base, n, sq, r0);
modmul mult(clk, go, acc, base, n, pr, r1);
always @(posedge clk) begin
  go <= 0;
  if (reset) ready <= 1;
  else if (ready) begin
    if (ds) begin
      e <= exponent; base <= indata; n <= modulus;
      acc <= 1; go <= 1; ready <= 0;
    end
  end else if (e == 0) begin
    result <= acc;
    ready <= 1;
  end else if (r0 && r1) begin
    if (e[0]) acc <= pr;
    base <= sq;
    e <= e >> 1;
    go <= 1;
  end
end
endmodule
