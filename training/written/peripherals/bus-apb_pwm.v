// APB block with two PWM channels and a one-shot mode.
module apb_pwm(PCLK, PRESETn, PSEL, PENABLE, PWRITE, PADDR, PWDATA, PRDATA, PWM, INT);
input PCLK, PRESETn, PSEL, PENABLE, PWRITE;
input [7:2] PADDR;
input [31:0] PWDATA;
output reg [31:0] PRDATA;
output [1:0] PWM;
output reg INT;
reg [31:0] top, cmp0, cmp1, cnt;
reg en, once, invert;
wire wrap = en && cnt == top;
assign PWM = {en && cnt < cmp1, en && cnt < cmp0} ^ {2{invert}};
always @(posedge PCLK or negedge PRESETn)
  if (~PRESETn) cnt <= 0;
  else if (wrap | ~en) cnt <= 0;
  else cnt <= cnt + 1;
always @(posedge PCLK or negedge PRESETn)
  if (~PRESETn)
    {top, cmp0, cmp1, en, once, invert, INT} <= 0;
  else begin
    if (PSEL & PENABLE & PWRITE)
      case (PADDR)
        0: {invert, once, en} <= PWDATA[2:0];
        1: top <= PWDATA;
        2: cmp0 <= PWDATA;
        3: cmp1 <= PWDATA;
        4: if (PWDATA[0]) INT <= 0;
      endcase
    if (wrap) INT <= 1;
    if (wrap & once) en <= 0;
  end
always @*
  case (PADDR)
    0: PRDATA = {invert, once, en};
    1: PRDATA = top;
    2: PRDATA = cmp0;
    3: PRDATA = cmp1;
    4: PRDATA = INT;
    default: PRDATA = 0;
  endcase
endmodule
