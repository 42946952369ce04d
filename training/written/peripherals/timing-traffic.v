// Traffic light with a pedestrian request and night flashing.
module traffic(clk, reset, button, night, lamp, walk);
input clk, reset, button, night;
output reg [2:0] lamp;
output walk;
parameter GREEN = 0, AMBER = 1, RED = 2, FLASH = 3;
reg [1:0] state, next;
reg [25:0] div;
reg [5:0] secs;
reg wanted;
assign walk = state == RED && secs > 1 && secs < 12;
always @(*) begin
  next = state;
  case (state)
    GREEN: begin
      lamp = 3'b001;
      if (night) next = FLASH;
      else if (wanted && secs >= 30) next = AMBER;
    end
    AMBER: begin lamp = 3'b010; if (secs == 3) next = RED; end
    RED: begin lamp = 3'b100; if (secs == 15) next = GREEN; end
    FLASH: begin lamp = {1'b0, div[24], 1'b0}; if (!night) next = RED; end
  endcase
end
always @(posedge clk or posedge reset)
  if (reset) begin
    state <= RED;
    div <= 0;
    secs <= 0;
    wanted <= 0;
  end else begin
    state <= next;
    div <= div == 49999999 ? 0 : div + 1;
    if (state != next)
      secs <= 0;
    else if (div == 0 && secs != 63)
      secs <= secs + 1;
    if (state == RED) wanted <= 0;
    else if (button) wanted <= 1;
  end
endmodule
