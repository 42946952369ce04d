// Watchdog that any edge kicks, with a stretched reset and a bite count.
module simple_wdt(clk, por_n, kick, enable, sel, wdt_rst, bites);
input clk;
input por_n;
input kick;
input enable;
input [1:0] sel;
output wdt_rst;
output [3:0] bites;
reg [3:0] bites;
reg [23:0] cnt;
reg [4:0] pulse;
reg kick_d, expired;
assign wdt_rst = pulse != 0;

always @(sel or cnt)
  case (sel)
    2'd0: expired = cnt[14];
    2'd1: expired = cnt[17];
    2'd2: expired = cnt[20];
    2'd3: expired = cnt[23];
  endcase

always @(posedge clk) kick_d <= kick;

always @(posedge clk or negedge por_n)
  if (!por_n) cnt <= 0;
  else if (!enable || kick != kick_d || expired || wdt_rst) cnt <= 0;
  else cnt <= cnt + 1;

always @(posedge clk or negedge por_n)
  if (!por_n) begin
    pulse <= 0;
    bites <= 0;
  end else if (expired) begin
    pulse <= 31;
    if (bites != 15) bites <= bites + 1;
  end else if (wdt_rst)
    pulse <= pulse - 1;
endmodule
