// Washing machine programme, stepped once a second.
module washer (
  input clk, rst_n, second, start, door_shut, full, empty, extra_rinse,
  input [6:0] temperature, target,
  output reg valve, heater, pump, motor, backwards, fast, door_lock, error
);
  localparam OFF = 3'd0, FILL = 3'd1, HEAT = 3'd2, WASH = 3'd3, DRAIN = 3'd4, SPIN = 3'd5, UNLOCK = 3'd6, FAULT = 3'd7;
  reg [2:0] state, state_next;
  reg [10:0] t;
  reg [1:0] rinses;
  reg rinse_inc;
  reg [15:0] loads;

  always @(*) begin
    state_next = state;
    valve = 0;
    heater = 0;
    pump = 0;
    motor = 0;
    backwards = 0;
    fast = 0;
    door_lock = 1;
    error = 0;
    rinse_inc = 0;
    case (state)
      OFF: begin
        door_lock = 0;
        if (start && door_shut) state_next = FILL;
      end
      FILL: begin
        valve = 1;
        if (full) state_next = rinses == 0 ? HEAT : WASH;
        else if (t == 240) state_next = FAULT;
      end
      HEAT: begin
        heater = full;
        if (temperature >= target || t == 1800) state_next = WASH;
      end
      WASH: begin
        motor = t[3:2] != 3;
        backwards = t[4];
        if (t == (rinses == 0 ? 900 : 300)) state_next = DRAIN;
      end
      DRAIN: begin
        pump = 1;
        if (empty) begin
          rinse_inc = 1;
          state_next = rinses == {1'b1, extra_rinse} ? SPIN : FILL;
        end else if (t == 180) state_next = FAULT;
      end
      SPIN: begin
        pump = 1;
        motor = 1;
        fast = t > 30;
        if (t == 360) state_next = UNLOCK;
      end
      UNLOCK: if (t == 60) state_next = OFF;
      FAULT: begin
        error = 1;
        pump = !empty;
        door_lock = !empty;
      end
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= OFF;
      t <= 0;
      rinses <= 0;
      loads <= 0;
    end else begin
      state <= state_next;
      if (state != state_next) t <= 0;
      else if (second) t <= t + 1;
      if (state == OFF) rinses <= 0;
      else if (rinse_inc) rinses <= rinses + 1;
      if (state == SPIN && state_next == UNLOCK) loads <= loads + 1;
    end
  end
endmodule
