// Signed restoring divider with the RISC-V special cases.
module divider (
  input logic clk, rst, start,
  input logic [31:0] a, b,
  output logic [31:0] quot, rem,
  output logic done
);
  logic [31:0] q, r, d;
  logic [5:0] n;
  logic busy, neg_q, neg_r;
  wire [32:0] diff = {r, q[31]} - d;
  always_ff @(posedge clk) begin
    done <= 0;
    if (rst) busy <= 0;
    else if (start) begin
      if (b == 0) begin
        quot <= '1; rem <= a; done <= 1;
      end else if (a == 32'h80000000 && b == '1) begin
        quot <= a; rem <= 0; done <= 1;
      end else begin
        q <= a[31] ? -a : a;
        d <= b[31] ? -b : b;
        r <= 0;
        n <= 0;
        neg_q <= a[31] ^ b[31];
        neg_r <= a[31];
        busy <= 1;
      end
    end else if (busy) begin
      if (n == 32) begin
        quot <= neg_q ? -q : q;
        rem <= neg_r ? -r : r;
        done <= 1;
        busy <= 0;
      end else begin
        r <= diff[32] ? {r[30:0], q[31]} : diff[31:0];
        q <= {q[30:0], !diff[32]};
        n <= n + 1;
      end
    end
  end
endmodule
