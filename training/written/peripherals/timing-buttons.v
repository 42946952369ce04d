// Two debounced buttons that step a value up and down.
module debounce(input clk, in, output reg press = 0);
  reg [19:0] cnt = 0;
  reg s0 = 0, s1 = 0, state = 0;
  always @(posedge clk) begin
    s0 <= in;
    s1 <= s0;
    press <= 0;
    if (s1 == state)
      cnt <= 0;
    else begin
      cnt <= cnt + 1;
      if (cnt == 20'd999999) begin
        state <= s1;
        press <= s1;
        cnt <= 0;
      end
    end
  end
endmodule

module dimmer(
  input clk, btn_up, btn_down,
  output led, heartbeat
);
  wire up, down;
  reg [3:0] level = 8;
  reg [25:0] free = 0;
  debounce u0(clk, btn_up, up);
  debounce u1(clk, btn_down, down);
  always @(posedge clk) begin
    free <= free + 1;
    if (up && level != 15)
      level <= level + 1;
    else if (down && level != 0)
      level <= level - 1;
  end
  assign led = free[11:8] < level;
  assign heartbeat = free[25];
endmodule
