// Power-on reset stretcher with PLL lock, long-press reset and staged release.
module reset_gen(
  input clk, locked, button_n,
  output reg mem_rst = 1,
  output reg cpu_rst = 1,
  output reg by_button = 0
);
reg [15:0] por = 0;
reg [23:0] held = 0;
reg [7:0] stage = 0;
reg [1:0] lock_s = 0, btn_s = 3;
wire long_press = held == 24'd12_000_000;

always @(posedge clk) begin
  lock_s <= {lock_s[0], locked};
  btn_s <= {btn_s[0], button_n};
end

always @(posedge clk) begin
  if (btn_s[1]) held <= 0;
  else if (!long_press) held <= held + 1;
  if (long_press) by_button <= 1;
end

always @(posedge clk)
  if (!lock_s[1] || long_press) begin
    por <= 0;
    mem_rst <= 1;
  end else if (por != 16'hffff)
    por <= por + 1;
  else
    mem_rst <= 0;

always @(posedge clk)
  if (mem_rst) begin
    stage <= 0;
    cpu_rst <= 1;
  end else if (stage == 200)
    cpu_rst <= 0;
  else
    stage <= stage + 1;
endmodule
