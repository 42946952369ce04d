// I2C bit engine with clock stretching and loss of arbitration.
module i2c_bits (
  input clk, rst_n, go, din, scl_i, sda_i,
  input [1:0] cmd,
  input [15:0] prescale,
  output reg scl_low, sda_low, dout, done, lost, bus_busy
);
  localparam START = 2'd0, STOP = 2'd1, WRITE = 2'd2, READ = 2'd3;
  localparam IDLE = 3'd0, Q0 = 3'd1, Q1 = 3'd2, Q2 = 3'd3, Q3 = 3'd4;
  reg [2:0] state, state_next;
  reg [15:0] cnt;
  reg [1:0] op, sda_s;
  reg scl_s, scl_low_next, sda_low_next;
  wire stretch = !scl_low && !scl_s;
  wire step = cnt == 0 && !stretch;
  wire clash = state == Q2 && op == WRITE && !sda_low && !sda_s[0];

  always @(*) begin
    state_next = state;
    scl_low_next = scl_low;
    sda_low_next = sda_low;
    case (state)
      IDLE: if (go) state_next = Q0;
      Q0: begin
        sda_low_next = op == STOP || (op == WRITE && !din);
        if (step) state_next = Q1;
      end
      Q1: begin
        scl_low_next = 0;
        if (step) state_next = Q2;
      end
      Q2: begin
        if (op == START) sda_low_next = 1;
        if (op == STOP) sda_low_next = 0;
        if (step) state_next = Q3;
      end
      default: begin
        scl_low_next = op != STOP;
        if (step) state_next = IDLE;
      end
    endcase
    if (clash) begin
      state_next = IDLE;
      scl_low_next = 0;
      sda_low_next = 0;
    end
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= IDLE;
      cnt <= 0;
      op <= 0;
      sda_s <= 3;
      scl_s <= 1;
      scl_low <= 0;
      sda_low <= 0;
      dout <= 0;
      done <= 0;
      lost <= 0;
      bus_busy <= 0;
    end else begin
      state <= state_next;
      scl_low <= scl_low_next;
      sda_low <= sda_low_next;
      sda_s <= {sda_s[0], sda_i};
      scl_s <= scl_i;
      if (state == IDLE || step) cnt <= prescale;
      else if (!stretch) cnt <= cnt - 1;
      if (state == IDLE && go) op <= cmd;
      if (state == Q2) dout <= sda_s[0];
      done <= state == Q3 && step;
      lost <= clash | lost & ~go;
      if (scl_s && ^sda_s) bus_busy <= sda_s[1];
    end
  end
endmodule
