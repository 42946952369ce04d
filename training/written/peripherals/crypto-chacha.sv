// ChaCha20 block function, a round a clock.
module chacha20 (
  input logic clk, rst_n, init, next,
  input logic [255:0] key,
  input logic [95:0] nonce,
  output logic [511:0] stream,
  output logic valid
);
  logic [15:0][31:0] x, y, s0;
  logic [31:0] ctr;
  logic [4:0] round;
  logic busy;
  assign s0 = {nonce, ctr, key, 128'h6b206574_79622d32_3320646e_61707865};
  function automatic [127:0] qr(input logic [31:0] a, b, c, d);
    a += b; d ^= a; d = {d[15:0], d[31:16]};
    c += d; b ^= c; b = {b[19:0], b[31:20]};
    a += b; d ^= a; d = {d[23:0], d[31:24]};
    c += d; b ^= c; b = {b[24:0], b[31:25]};
    return {a, b, c, d};
  endfunction
  for (genvar i = 0; i < 4; i++)
    assign {y[i], y[4+i], y[8+i], y[12+i]} = qr(x[i], x[4+i], x[8+i], x[12+i]);
  always_ff @(posedge clk)
    if (!rst_n || init) begin
      ctr <= 1; busy <= 0; valid <= 0;
    end else if (!busy) begin
      if (next) begin
        x <= s0; round <= 0; busy <= 1; valid <= 0;
      end
    end else if (round == 20) begin
      for (int i = 0; i < 16; i++)
        stream[32*i +: 32] <= x[i] + s0[i];
      ctr <= ctr + 1;
      busy <= 0;
      valid <= 1;
    end else begin
      // Rows rotate so that diagonals become columns, then back.
      for (int i = 0; i < 16; i++)
        x[i] <= round[0] ? y[i/4*4 + (i - i/4) % 4] : y[i/4*4 + (i + i/4) % 4];
      round <= round + 1;
    end
endmodule
