// Board controller: power button, rail sequence, host watchdog and registers.
module board_cpld(
  input clk, rst_n, button, wr,
  input [2:0] pgood,
  input [1:0] a,
  input [7:0] d,
  output reg [7:0] q,
  output reg [2:0] rail,
  output reg host_rst_n
);
reg [7:0] div, wdt, scratch;
reg [9:0] held;
reg on, wdt_en, bitten, rail_fault;
wire tick = div == 0;
always @(posedge clk or negedge rst_n)
  if (!rst_n)
    {div, wdt, scratch, held, on, wdt_en, bitten, rail_fault, rail, host_rst_n} <= 0;
  else begin
    div <= div + 1;
    if (tick) begin
      held <= button ? held + ~&held : 0;
      if (held == 8) on <= 1;
      if (held == 512) on <= 0;
      rail <= on ? {rail[1:0] & pgood[1:0], 1'b1} : rail >> 1;
      host_rst_n <= on && &pgood;
      if (host_rst_n && ~&pgood) begin rail_fault <= 1; on <= 0; end
      if (wdt_en) wdt <= wdt + 1;
      if (&wdt) begin host_rst_n <= 0; bitten <= 1; wdt_en <= 0; end
    end
    if (wr && a == 1) scratch <= d;
    if (wr && a == 2) {rail_fault, bitten, wdt_en} <= d[2:0];
    if (wr && a == 3 && d == 8'hA5) wdt <= 0;
  end
always @*
  case (a)
    0: q = 8'h12;
    1: q = scratch;
    2: q = {rail_fault, bitten, wdt_en};
    3: q = {rail, pgood};
  endcase
endmodule
