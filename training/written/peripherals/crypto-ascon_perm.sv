// Ascon permutation of 6, 8 or 12 rounds behind a word interface.
module ascon_perm (
  input logic clk, rst_n, start, absorb, wipe,
  input logic [1:0] strength,
  input logic [2:0] lane,
  input logic [63:0] din,
  output logic [63:0] dout,
  output logic busy
);
  logic [4:0][63:0] s, x, t;
  logic [3:0] round;
  assign dout = (busy || lane > 4) ? '0 : s[lane];

  function automatic logic [63:0] diffuse(input logic [63:0] v, input int a, b);
    return v ^ (v >> a | v << 64 - a) ^ (v >> b | v << 64 - b);
  endfunction

  always_comb begin
    x = s;
    x[2][7:0] ^= {~round, round};
    x[0] ^= x[4];
    x[4] ^= x[3];
    x[2] ^= x[1];
    for (int i = 0; i < 5; i++) t[i] = x[i] ^ (~x[(i + 1) % 5] & x[(i + 2) % 5]);
    t[1] ^= t[0];
    t[0] ^= t[4];
    t[3] ^= t[2];
    t[2] = ~t[2];
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      round <= 0;
      busy <= 0;
    end else if (busy) begin
      round <= round + 1;
      if (round == 11 || wipe) busy <= 0;
    end else if (start) begin
      busy <= 1;
      case (strength)
        0: round <= 6;
        1: round <= 4;
        default: round <= 0;
      endcase
    end
  end

  always_ff @(posedge clk) begin
    if (wipe) begin
      s <= '0;
    end else if (busy) begin
      s[0] <= diffuse(t[0], 19, 28);
      s[1] <= diffuse(t[1], 61, 39);
      s[2] <= diffuse(t[2], 1, 6);
      s[3] <= diffuse(t[3], 10, 17);
      s[4] <= diffuse(t[4], 7, 41);
    end else if (absorb && lane < 5) begin
      s[lane] <= s[lane] ^ din;
    end
  end
endmodule
