// Scans four channels of an SPI ADC, with a limit alarm.
module adc_scan(
  input clk, rst, dout, clear,
  input [11:0] limit,
  input [1:0] sel,
  output [11:0] value,
  output sclk, cs_n,
  output reg din,
  output reg [3:0] alarm
);
reg [8:0] t;
reg [1:0] ch;
reg [11:0] sh;
reg [11:0] result [0:3];
wire [1:0] nxt = ch + 1;
assign cs_n = t[8];
assign sclk = t[3] | t[8];
assign value = result[sel];
always @*
  case (t[7:4])
    3: din = nxt[1];
    4: din = nxt[0];
    default: din = 0;
  endcase
always @(posedge clk)
  if (rst) begin
    t <= 256;
    ch <= 0;
    alarm <= 0;
  end else begin
    t <= t + 1;
    if (clear) alarm <= 0;
    if (!cs_n && t[3:0] == 8) sh <= {sh[10:0], dout};
    if (t == 300) begin
      t <= 0;
      result[ch] <= sh;
      if (sh > limit) alarm[ch] <= 1;
      ch <= nxt;
    end
  end
endmodule
