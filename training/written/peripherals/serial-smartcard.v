// Activates a smart card and reads the first byte of its answer to reset.
module smartcard (
  input clk, rst_n, present, activate, overcurrent, rx_valid,
  input [7:0] rx,
  output reg vcc, clk_en, card_rst_n, inverse, mute,
  output ready
);
  localparam OFF = 3'd0, POWER = 3'd1, CLOCK = 3'd2, ANSWER = 3'd3, ACTIVE = 3'd4, DOWN = 3'd5;
  reg [2:0] state;
  reg [15:0] t;
  reg tripped;
  assign ready = state == ACTIVE;

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      tripped <= 0;
    end else if (overcurrent && vcc) begin
      tripped <= 1;
    end else if (!present) begin
      tripped <= 0;
    end
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= OFF;
      t <= 0;
      vcc <= 0;
      clk_en <= 0;
      card_rst_n <= 0;
      inverse <= 0;
      mute <= 0;
    end else begin
      t <= t + 1;
      case (state)
        OFF: if (present && activate && !tripped) begin
          vcc <= 1;
          mute <= 0;
          t <= 0;
          state <= POWER;
        end
        POWER: if (t == 200) begin
          clk_en <= 1;
          t <= 0;
          state <= CLOCK;
        end
        CLOCK: if (t == 400) begin
          card_rst_n <= 1;
          t <= 0;
          state <= ANSWER;
        end
        ANSWER: if (rx_valid && (rx == 8'h3b || rx == 8'h03)) begin
          inverse <= rx == 8'h03;
          state <= ACTIVE;
        end else if (t == 40000) begin
          mute <= 1;
          t <= 0;
          state <= DOWN;
        end
        ACTIVE: t <= 0;
        default: begin
          card_rst_n <= 0;
          if (t == 16) clk_en <= 0;
          if (t == 48) begin
            vcc <= 0;
            state <= OFF;
          end
        end
      endcase
      if (state != OFF && state != DOWN && (!present || !activate || tripped)) begin
        t <= 0;
        state <= DOWN;
      end
    end
  end
endmodule
