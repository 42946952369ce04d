// Keeps a local second in step with a GPS pulse, and holds over without it.
module pps_lock #(parameter HZ = 10_000_000) (
  input logic clk, rst_n, pps,
  output logic second, locked, holdover,
  output logic [15:0] dac
);
  typedef enum logic [1:0] {Free, Acquire, Track, Hold} state_e;
  state_e state, state_next;
  logic [23:0] phase;
  logic [2:0] sync;
  logic [9:0] seconds;
  logic [1:0] missed;
  logic pulse, near, jam;
  assign pulse = sync[2:1] == 2'b01;
  assign near = phase < 50 || phase > HZ - 50;
  assign second = phase == 0;
  assign locked = state == Track;
  assign holdover = state == Hold;

  always_comb begin
    state_next = state;
    jam = 0;
    unique case (state)
      Free: if (pulse) begin
        jam = 1;
        state_next = Acquire;
      end
      Acquire: if (pulse && !near || missed == 3) state_next = Free;
      else if (seconds == 16) state_next = Track;
      Track: if (missed == 3) state_next = Hold;
      Hold: if (pulse) state_next = near ? Track : Free;
      else if (seconds == 600) state_next = Free;
    endcase
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= Free;
      phase <= 0;
      sync <= 0;
      seconds <= 0;
      missed <= 0;
    end else begin
      state <= state_next;
      sync <= {sync[1:0], pps};
      phase <= (jam || phase == HZ - 1) ? 0 : phase + 1;
      if (state != state_next) seconds <= 0;
      else if (second) seconds <= seconds + 1;
      if (pulse && (near || jam)) missed <= 0;
      else if (second && missed != 3) missed <= missed + 1;
    end
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      dac <= 16'h8000;
    end else if (pulse && near && !second) begin
      if (phase < 50 && dac != 0) dac <= dac - 1;
      else if (phase >= 50 && dac != '1) dac <= dac + 1;
    end
  end
endmodule
