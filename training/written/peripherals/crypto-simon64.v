// Simon64/128 in counter mode.
module simon_ctr(
  input clk, reset, rekey, start,
  input [127:0] key_in,
  input [63:0] iv, din,
  output reg [63:0] dout,
  output reg done
);
localparam [61:0] Z = 62'b11011011101011000110010111100000010010001010011100110100001111;
reg [127:0] key, k;
reg [63:0] ctr;
reg [31:0] x, y;
reg [5:0] r;
reg run;
wire [31:0] t = {k[98:96], k[127:99]} ^ k[63:32];
wire [31:0] f = ({x[30:0], x[31]} & {x[23:0], x[31:24]}) ^ {x[29:0], x[31:30]};
always @(posedge clk) begin
  done <= 0;
  if (reset) begin
    run <= 0;
    key <= 0;
  end else if (run) begin
    x <= y ^ f ^ k[31:0];
    y <= x;
    k <= {~k[31:0] ^ t ^ {t[0], t[31:1]} ^ Z[61 - r] ^ 32'd3, k[127:32]};
    r <= r + 1;
    if (r == 44) begin
      dout <= din ^ {x, y};
      ctr <= ctr + 1;
      done <= 1;
      run <= 0;
    end
  end else if (rekey) begin
    key <= key_in;
    ctr <= iv;
  end else if (start) begin
    {x, y} <= ctr;
    k <= key;
    r <= 0;
    run <= 1;
  end
end
endmodule
