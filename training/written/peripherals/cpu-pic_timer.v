// A microcontroller's timer, shared prescaler, watchdog and sleep status.
module pic_timer(
  input clk, por, t0cki, wdt_en, sleep, clrwdt, option_we, tmr_we,
  input [7:0] w,
  output reg [7:0] tmr0,
  output reg to_n, pd_n, asleep, core_reset
);
reg [5:0] option;
reg [7:0] pre;
reg [13:0] wdt;
reg [1:0] ck;
wire psa = option[3];
wire [7:0] mask = 8'hff >> (7 - option[2:0] + psa);
wire source = !asleep && (option[5] ? ck == 2'b01 : 1'b1);
wire pre_in = psa ? &wdt : source;
wire pre_out = pre_in && (pre & mask) == mask;
wire bite = psa ? pre_out : &wdt;
always @(posedge clk) begin
  ck <= {ck[0], t0cki ^ option[4]};
  core_reset <= por || bite;
  if (core_reset) option <= 6'h3f;
  else if (option_we) option <= w[5:0];
  if (por || !wdt_en || clrwdt || sleep) wdt <= 0;
  else wdt <= wdt + 1;
  if (por || (psa ? clrwdt || sleep : tmr_we)) pre <= 0;
  else if (pre_in) pre <= pre + 1;
  if (tmr_we) tmr0 <= w;
  else if (psa ? source : pre_out) tmr0 <= tmr0 + 1;
end
always @(posedge clk)
  if (por || clrwdt) begin
    to_n <= 1; pd_n <= 1; asleep <= 0;
  end else if (bite) begin
    to_n <= 0;
    asleep <= 0;
  end else if (sleep) begin
    to_n <= 1;
    pd_n <= 0;
    asleep <= 1;
  end
endmodule
