// UART receiver with 16x oversampling, a majority vote and sticky errors.
module oversampled_rx (
  input clk, rst_n, tick, rxd,
  input parity_en, even, status_read, data_read,
  output reg [7:0] data,
  output reg ready, overrun, framing, parity_err, break_det
);
  localparam IDLE = 3'd0, START = 3'd1, BITS = 3'd2, PARITY = 3'd3, STOP = 3'd4, BREAK = 3'd5;
  reg [2:0] state, state_next;
  reg [3:0] phase;
  reg [2:0] nbit, votes;
  reg [7:0] shift;
  reg phase_clr, bit_inc, finish;
  wire level = votes[0] & votes[1] | votes[1] & votes[2] | votes[0] & votes[2];
  wire mid = tick && phase == 4'd15;

  always @(*) begin
    state_next = state;
    phase_clr = 0;
    bit_inc = 0;
    finish = 0;
    case (state)
      IDLE: begin
        phase_clr = 1;
        if (!level) state_next = START;
      end
      START: if (tick && phase == 4'd7) begin
        phase_clr = 1;
        state_next = level ? IDLE : BITS;
      end
      BITS: if (mid) begin
        bit_inc = 1;
        if (nbit == 7) state_next = parity_en ? PARITY : STOP;
      end
      PARITY: if (mid) state_next = STOP;
      STOP: if (mid) begin
        finish = 1;
        state_next = (!level && shift == 0) ? BREAK : IDLE;
      end
      default: if (level) state_next = IDLE;
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= IDLE;
      phase <= 0;
      nbit <= 0;
      votes <= 7;
      shift <= 0;
    end else begin
      state <= state_next;
      if (tick) votes <= {votes[1:0], rxd};
      if (phase_clr) phase <= 0;
      else if (tick) phase <= phase + 1;
      if (bit_inc) begin
        nbit <= nbit + 1;
        shift <= {level, shift[7:1]};
      end
    end
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      data <= 0;
      ready <= 0;
      overrun <= 0;
      framing <= 0;
      parity_err <= 0;
      break_det <= 0;
    end else begin
      if (status_read) {overrun, framing, parity_err, break_det} <= 0;
      if (data_read) ready <= 0;
      if (state == PARITY && mid && (^shift ^ level) == even) parity_err <= 1;
      if (state == BREAK) break_det <= 1;
      if (finish) begin
        data <= shift;
        ready <= 1;
        if (ready) overrun <= 1;
        if (!level) framing <= 1;
      end
    end
  end
endmodule
