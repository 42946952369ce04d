// 8051-style special registers that can be written only just after 0xAA, 0x55.
module timed_access (
  input clk, rst, por, cycle, wr,
  input [7:0] addr, data,
  output reg [7:0] q,
  output reg wdt_reset,
  output reg [1:0] clock_div
);
  reg [1:0] stage;
  reg [2:0] window;
  reg [19:0] wdt;
  reg [1:0] period;
  reg enabled, was_wdt;
  wire key = wr && addr == 8'hc7;
  wire open = stage == 2;
  wire protected_wr = wr && open;
  reg expired;

  always @(*) begin
    case (period)
      0: expired = wdt[10];
      1: expired = wdt[13];
      2: expired = wdt[16];
      3: expired = wdt[19];
    endcase
    case (addr)
      8'hd8: q = {was_wdt, 3'd0, period, enabled, 1'b0};
      8'hc4: q = {clock_div, 6'd0};
      default: q = 8'hff;
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      stage <= 0;
      window <= 0;
    end else if (key && data == 8'haa) begin
      stage <= 1;
      window <= 3;
    end else if (key && data == 8'h55 && stage == 1) begin
      stage <= 2;
      window <= 4;
    end else if (window == 0 || wr) begin
      stage <= 0;
    end else if (cycle) begin
      window <= window - 1;
    end
  end

  always @(posedge clk) begin
    if (rst) begin
      wdt <= 0;
      period <= 0;
      enabled <= 0;
      wdt_reset <= 0;
      clock_div <= 1;
    end else begin
      if (enabled && cycle) wdt <= wdt + 1;
      if (expired) wdt_reset <= 1;
      if (protected_wr && addr == 8'hd8) begin
        {period, enabled} <= data[3:1];
        if (data[0]) wdt <= 0;
      end
      if (protected_wr && addr == 8'hc4) clock_div <= data[7:6];
    end
  end

  always @(posedge clk) begin
    if (por) was_wdt <= 0;
    else if (wdt_reset) was_wdt <= 1;
  end
endmodule
