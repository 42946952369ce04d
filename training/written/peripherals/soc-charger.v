// Battery charger sequence with a safety timer and status LED.
module charger(
  input clk, rst_n, plugged, hot,
  input [11:0] vbat, ibat,
  output reg [7:0] iset,
  output reg led
);
localparam OFF = 0, PRE = 1, CC = 2, CV = 3, FULL = 4, FAULT = 5;
reg [2:0] st;
reg [14:0] div;
reg [14:0] secs;
wire charging = st == PRE || st == CC || st == CV;
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    st <= OFF; div <= 0; secs <= 0;
  end else begin
    div <= div + 1;
    if (!charging) secs <= 0;
    else if (&div) secs <= secs + 1;
    if (!plugged) st <= OFF;
    else if (hot || secs == 18000) st <= FAULT;
    else case (st)
      OFF: st <= PRE;
      PRE: if (vbat > 3000) st <= CC;
           else if (secs == 1800) st <= FAULT;
      CC: if (vbat >= 4090) st <= CV;
      CV: if (ibat < 50) st <= FULL;
      FULL: if (vbat < 3950) st <= CC;
    endcase
  end
always @(posedge clk) begin
  case (st)
    PRE: iset <= 20;
    CC: iset <= 200;
    CV: if (&div && vbat >= 4090 && iset) iset <= iset - 1;
    default: iset <= 0;
  endcase
  led <= st == FAULT ? div[12] : charging;
end
endmodule
