// AES-128 key expansion that shares an outside S-box.
module aes_keys(
  input clk, rst_n, init, zeroize,
  input [127:0] key,
  input [3:0] round,
  input [31:0] sbox_out,
  output [31:0] sbox_in,
  output [127:0] round_key,
  output reg ready
);
reg [127:0] mem [0:10];
reg [127:0] w;
reg [7:0] rcon;
reg [3:0] n;
reg busy;
wire [31:0] w0 = w[127:96] ^ sbox_out ^ {rcon, 24'h0};
wire [31:0] w1 = w0 ^ w[95:64];
wire [31:0] w2 = w1 ^ w[63:32];
assign sbox_in = {w[23:0], w[31:24]};
assign round_key = ready ? mem[round] : 128'h0;
always @(posedge clk)
  if (zeroize) mem[round] <= 0;
  else if (busy) mem[n] <= w;
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    w <= 0; rcon <= 0; n <= 0; busy <= 0; ready <= 0;
  end else if (zeroize) begin
    w <= 0; busy <= 0; ready <= 0;
  end else if (init) begin
    w <= key;
    rcon <= 8'h01;
    n <= 0;
    busy <= 1;
    ready <= 0;
  end else if (busy) begin
    w <= {w0, w1, w2, w2 ^ w[31:0]};
    rcon <= {rcon[6:0], 1'b0} ^ (8'h1b & {8{rcon[7]}});
    n <= n + 1;
    if (n == 10) {busy, ready} <= 2'b01;
  end
endmodule
