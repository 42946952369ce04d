// Ultrasonic range finder with an echo timeout.
module sonar(
  input clk, rst, echo,
  output reg trig,
  output reg [8:0] cm,
  output reg no_echo, near
);
reg [21:0] period;
reg [11:0] sub;
reg [8:0] acc;
reg e0, e1, e2, seen;
always @(posedge clk) begin
  e0 <= echo;
  e1 <= e0;
  e2 <= e1;
  trig <= period < 500;
  if (rst) begin
    period <= 0; sub <= 0; acc <= 0; seen <= 0;
    cm <= 0; no_echo <= 0; near <= 0;
  end else if (period == 3000000) begin
    period <= 0;
    sub <= 0;
    acc <= 0;
    seen <= 0;
    no_echo <= !seen;
  end else begin
    period <= period + 1;
    if (e1) begin
      sub <= sub + 1;
      if (sub == 2899) begin
        sub <= 0;
        if (acc < 400) acc <= acc + 1;
      end
    end else if (e2) begin
      cm <= acc;
      seen <= 1;
      if (acc < 20) near <= 1;
      else if (acc > 25) near <= 0;
    end
  end
end
endmodule
