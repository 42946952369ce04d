// 16-bit timer with prescaler, compare and input capture.
module timer16(
  input clk, rst, wr, icp,
  input [1:0] a,
  input [15:0] d,
  output [15:0] q,
  output reg oc,
  output irq
);
reg [15:0] tcnt, ocr, icr;
reg [9:0] pre;
reg [5:0] ctl;
reg [2:0] flags, s;
reg tick;
always @*
  case (ctl[1:0])
    0: tick = 0;
    1: tick = 1;
    2: tick = &pre[5:0];
    3: tick = &pre;
  endcase
wire match = tick && tcnt == ocr;
wire [2:0] ev = {s[1] & ~s[2], match, tick && tcnt == 16'hffff};
assign irq = |(flags & ctl[5:3]);
assign q = a == 0 ? {flags, ctl} : a == 1 ? ocr : a == 2 ? tcnt : icr;
always @(posedge clk)
  if (rst)
    {tcnt, ocr, icr, pre, ctl, flags, s, oc} <= 0;
  else begin
    pre <= pre + 1;
    s <= {s[1:0], icp};
    flags <= flags | ev;
    if (tick) tcnt <= match && ctl[2] ? 0 : tcnt + 1;
    if (match) oc <= ~oc;
    if (ev[2]) icr <= tcnt;
    if (wr)
      case (a)
        0: ctl <= d[5:0];
        1: ocr <= d;
        2: tcnt <= d;
        3: flags <= flags & ~d[2:0];
      endcase
  end
endmodule
