// Time-of-day clock with an alarm, on a 32768 Hz crystal.
module rtc(clk, rst, set, set_alarm, ack, h_in, m_in, hour, min, sec, alarm);
input clk, rst, set, set_alarm, ack;
input [4:0] h_in;
input [5:0] m_in;
output reg [4:0] hour;
output reg [5:0] min, sec;
output reg alarm;
reg [14:0] pre;
reg [10:0] wake;
reg armed;
wire pps = &pre;
always @(posedge clk)
  if (rst) begin
    pre <= 0; hour <= 0; min <= 0; sec <= 0;
  end else if (set) begin
    pre <= 0; hour <= h_in; min <= m_in; sec <= 0;
  end else begin
    pre <= pre + 1;
    if (pps) begin
      if (sec == 59) begin
        sec <= 0;
        if (min == 59) begin
          min <= 0;
          hour <= hour == 23 ? 0 : hour + 1;
        end else min <= min + 1;
      end else sec <= sec + 1;
    end
  end
always @(posedge clk)
  if (rst) begin
    armed <= 0;
    alarm <= 0;
  end else if (set_alarm) begin
    wake <= {h_in, m_in};
    armed <= 1;
  end else if (ack)
    alarm <= 0;
  else if (armed && pps && sec == 0 && {hour, min} == wake)
    alarm <= 1;
endmodule
