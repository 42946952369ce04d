// Bit-serial GHASH with a tag comparison.
module ghash (
  input logic clk, rst_n, init, valid, check,
  input logic [127:0] data,
  output logic ready, tag_ok,
  output logic [127:0] z
);
  logic [127:0] h, v, x;
  logic [6:0] n;
  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      ready <= 1'b1;
      tag_ok <= 1'b0;
      n <= '0;
    end else if (init) begin
      ready <= 1'b1;
      tag_ok <= 1'b0;
      n <= '0;
    end else if (ready) begin
      if (valid) ready <= 1'b0;
      if (check) tag_ok <= z == data;
    end else begin
      n <= n + 1'b1;
      if (n == 127) ready <= 1'b1;
    end
  end
  always_ff @(posedge clk) begin
    if (init) begin
      h <= data;
      z <= '0;
    end else if (ready && valid) begin
      x <= z ^ data;
      v <= h;
      z <= '0;
    end else if (!ready) begin
      if (x[127]) z <= z ^ v;
      v <= v[0] ? (v >> 1) ^ {8'he1, 120'b0} : v >> 1;
      x <= x << 1;
    end
  end
endmodule
