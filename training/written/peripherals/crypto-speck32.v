// Speck32/64 with a write-once key register.
module speck32(
  input clk, rst_n, key_we, key_lock, start,
  input [1:0] key_sel,
  input [15:0] key_word,
  input [31:0] pt,
  output reg [31:0] ct,
  output reg busy, locked
);
reg [63:0] key;
reg [15:0] x, y, k, l0, l1, l2;
reg [4:0] i;
wire [15:0] nx = ({x[6:0], x[15:7]} + y) ^ k;
wire [15:0] ny = {y[13:0], y[15:14]} ^ nx;
wire [15:0] nl = ({l0[6:0], l0[15:7]} + k) ^ i;
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    key <= 0;
    locked <= 0;
  end else if (!locked) begin
    if (key_we) key[16*key_sel +: 16] <= key_word;
    if (key_lock) locked <= 1;
  end
always @(posedge clk or negedge rst_n)
  if (!rst_n) busy <= 0;
  else if (!busy) busy <= start;
  else if (i == 21) busy <= 0;
always @(posedge clk)
  if (!busy) begin
    {x, y} <= pt;
    {l2, l1, l0, k} <= key;
    i <= 0;
  end else begin
    x <= nx;
    y <= ny;
    {l2, l1, l0} <= {nl, l2, l1};
    k <= {k[13:0], k[15:14]} ^ nl;
    i <= i + 1;
    if (i == 21) ct <= {nx, ny};
  end
endmodule
