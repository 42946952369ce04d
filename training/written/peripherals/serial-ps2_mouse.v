// Brings up a PS/2 mouse and tracks a cursor.
module ps2_mouse (
  input clk, rst, rx_done, tx_done,
  input [7:0] rx,
  output reg tx_go,
  output reg [7:0] tx,
  output reg [9:0] x, y,
  output reg [2:0] buttons
);
  localparam RESET = 3'd0, SELFTEST = 3'd1, IDENT = 3'd2, ENABLE = 3'd3, ACK = 3'd4, BYTE1 = 3'd5, BYTE2 = 3'd6, BYTE3 = 3'd7;
  reg [2:0] state, state_next;
  reg [7:0] flags, dx, device_id;
  reg [24:0] watchdog;
  reg move;
  wire [10:0] nx = x + {{3{flags[4]}}, dx};
  wire [10:0] ny = y - {{3{flags[5]}}, rx};

  always @(*) begin
    state_next = state;
    tx_go = 0;
    tx = 8'hff;
    move = 0;
    case (state)
      RESET: begin
        tx_go = 1;
        if (tx_done) state_next = SELFTEST;
      end
      SELFTEST: if (rx_done && rx == 8'haa) state_next = IDENT;
      IDENT: if (rx_done) state_next = ENABLE;
      ENABLE: begin
        tx_go = 1;
        tx = 8'hf4;
        if (tx_done) state_next = ACK;
      end
      ACK: if (rx_done) state_next = rx == 8'hfa ? BYTE1 : RESET;
      BYTE1: if (rx_done && rx[3]) state_next = BYTE2;
      BYTE2: if (rx_done) state_next = BYTE3;
      BYTE3: if (rx_done) begin
        move = 1;
        state_next = BYTE1;
      end
    endcase
    if (&watchdog) state_next = RESET;
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= RESET;
      watchdog <= 0;
      x <= 320;
      y <= 240;
      buttons <= 0;
    end else begin
      state <= state_next;
      watchdog <= (state == BYTE1 || rx_done) ? 0 : watchdog + 1;
      if (rx_done && state == IDENT) device_id <= rx;
      if (rx_done && state == BYTE1) flags <= rx;
      if (rx_done && state == BYTE2) dx <= rx;
      if (move) begin
        buttons <= flags[2:0];
        x <= nx[10] ? 0 : nx > 639 ? 639 : nx;
        y <= ny[10] ? 0 : ny > 479 ? 479 : ny;
      end
    end
  end
endmodule
