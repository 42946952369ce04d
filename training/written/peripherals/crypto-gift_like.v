// A 64-bit bit-permutation cipher whose round constants also count its rounds.
module gift_like (
  input clk, rst_n, start,
  input [63:0] plain,
  input [127:0] key,
  output [63:0] cipher,
  output reg done
);
  reg [63:0] s, t, u;
  reg [127:0] k;
  reg [5:0] rc;
  reg busy;
  integer i;
  wire [5:0] rc_next = {rc[4:0], ~(rc[5] ^ rc[4])};
  assign cipher = done ? s : 64'd0;

  function [3:0] sbox(input [3:0] x);
    case (x)
      0: sbox = 1;
      1: sbox = 10;
      2: sbox = 4;
      3: sbox = 12;
      4: sbox = 6;
      5: sbox = 15;
      6: sbox = 3;
      7: sbox = 9;
      8: sbox = 2;
      9: sbox = 13;
      10: sbox = 11;
      11: sbox = 7;
      12: sbox = 5;
      13: sbox = 0;
      14: sbox = 8;
      15: sbox = 14;
    endcase
  endfunction

  always @(*) begin
    for (i = 0; i < 16; i = i + 1) t[4*i +: 4] = sbox(s[4*i +: 4]);
    for (i = 0; i < 64; i = i + 1) u[(i * 17) % 64] = t[i];
    u[31:0] = u[31:0] ^ k[31:0];
    u[63:57] = u[63:57] ^ {1'b1, rc_next};
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      rc <= 0;
      busy <= 0;
      done <= 0;
    end else if (start) begin
      rc <= 0;
      busy <= 1;
      done <= 0;
    end else if (busy) begin
      rc <= rc_next;
      if (rc_next == 6'h0b) begin
        busy <= 0;
        done <= 1;
      end
    end
  end

  always @(posedge clk) begin
    if (start) begin
      s <= plain;
      k <= key;
    end else if (busy) begin
      s <= u;
      k <= {k[17:16], k[31:18], k[11:0], k[15:12], k[127:32]};
    end
  end
endmodule
