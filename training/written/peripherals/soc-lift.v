// A lift for eight floors.
module lift (
  input clk, rst, tick, at_floor, blocked, fire_alarm,
  input [7:0] buttons,
  output reg motor, up, door, buzzer,
  output reg [2:0] floor,
  output reg [7:0] calls
);
  localparam PARKED = 3'd0, MOVING = 3'd1, ARRIVED = 3'd2, OPEN = 3'd3, CLOSING = 3'd4;
  reg [2:0] state, state_next, reopens;
  reg [5:0] t;
  reg serve;
  wire [7:0] here = 8'd1 << floor;
  wire [7:0] wanted = fire_alarm ? 8'd1 : calls;
  wire above = (wanted >> floor) > 1;
  wire below = |(wanted & (here - 8'd1));

  always @(*) begin
    state_next = state;
    motor = 0;
    door = 0;
    serve = 0;
    buzzer = reopens >= 5 || fire_alarm;
    case (state)
      PARKED: if (wanted[floor]) state_next = OPEN;
      else if (above || below) state_next = MOVING;
      MOVING: begin
        motor = 1;
        if (at_floor) state_next = ARRIVED;
      end
      ARRIVED: state_next = PARKED;
      OPEN: begin
        door = 1;
        serve = 1;
        if (t >= 50 && !(fire_alarm && floor == 0)) state_next = CLOSING;
      end
      default: if (blocked) state_next = OPEN;
      else if (t == 20) state_next = PARKED;
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= PARKED;
      reopens <= 0;
      t <= 0;
      up <= 1;
      floor <= 0;
      calls <= 0;
    end else begin
      state <= state_next;
      calls <= (calls | buttons) & ~(serve ? here : 8'd0);
      if (state != state_next) t <= 0;
      else if (tick) t <= t + 1;
      if (state == PARKED) begin
        up <= up ? above : !below;
        reopens <= 0;
      end
      if (state == ARRIVED) floor <= up ? floor + 1 : floor - 1;
      if (state == CLOSING && blocked && reopens != 7) reopens <= reopens + 1;
    end
  end
endmodule
