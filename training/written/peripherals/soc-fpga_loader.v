// Configures an FPGA from a byte stream, and falls back to a golden image.
module fpga_loader (
  input clk, rst, reload, init_n, conf_done, valid, last,
  input [7:0] data,
  output reg prog_n, cclk, ready, golden, failed,
  output din
);
  localparam PULSE = 3'd0, CLEARING = 3'd1, FETCH = 3'd2, SHIFT = 3'd3, STARTUP = 3'd4, RUN = 3'd5, RETRY = 3'd6, DEAD = 3'd7;
  reg [2:0] state, state_next;
  reg [11:0] t;
  reg [7:0] shift;
  reg final_byte;
  assign din = shift[7];

  always @(*) begin
    state_next = state;
    prog_n = 1;
    cclk = 0;
    ready = 0;
    failed = 0;
    case (state)
      PULSE: begin
        prog_n = 0;
        if (t == 50) state_next = CLEARING;
      end
      CLEARING: if (init_n && t > 8) state_next = FETCH;
      else if (&t) state_next = RETRY;
      FETCH: begin
        ready = 1;
        if (!init_n) state_next = RETRY;
        else if (valid) state_next = SHIFT;
      end
      SHIFT: begin
        cclk = t[0];
        if (t == 15) state_next = final_byte ? STARTUP : FETCH;
      end
      STARTUP: begin
        cclk = t[0];
        if (t == 255) state_next = conf_done ? RUN : RETRY;
      end
      RUN: if (reload) state_next = PULSE;
      RETRY: state_next = golden ? DEAD : PULSE;
      DEAD: failed = 1;
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= PULSE;
      t <= 0;
      shift <= 0;
      final_byte <= 0;
      golden <= 0;
    end else begin
      state <= state_next;
      t <= state == state_next ? t + 1 : 0;
      if (ready && valid) begin
        shift <= data;
        final_byte <= last;
      end else if (cclk) shift <= {shift[6:0], 1'b1};
      if (state == RETRY) golden <= 1;
      else if (state == RUN && reload) golden <= 0;
    end
  end
endmodule
