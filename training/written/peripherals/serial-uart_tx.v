// 8E1 transmitter, 9600 baud from 50 MHz.
module uart_tx #(parameter DIV = 5208) (
  input clk, input start, input [7:0] din,
  output reg txd = 1, output busy
);
  localparam IDLE = 0, START = 1, DATA = 2, PAR = 3, STOP = 4;
  reg [2:0] state = IDLE;
  reg [15:0] cnt = 0;
  reg [2:0] idx = 0;
  reg [7:0] hold = 0;
  wire tick = cnt == DIV - 1;
  assign busy = state != IDLE;

  always @(posedge clk)
    cnt <= (tick || !busy) ? 0 : cnt + 1;

  always @(posedge clk)
    case (state)
      IDLE: if (start) begin
        hold <= din;
        state <= START;
      end
      START: begin
        txd <= 0;
        if (tick) state <= DATA;
      end
      DATA: begin
        txd <= hold[idx];
        if (tick) idx <= idx + 1;
        if (tick && idx == 7) state <= PAR;
      end
      PAR: begin
        txd <= ^hold;
        if (tick) state <= STOP;
      end
      default: begin
        txd <= 1;
        if (tick) state <= IDLE;
      end
    endcase
endmodule
