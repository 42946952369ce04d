// Control of a column-serial AES core with three key lengths.
module aes_control (
  input clk, rst_n, start, decrypt, taken,
  input [1:0] key_size,
  output reg load, sub_en, shift_en, mix_en, key_en, valid,
  output reg [1:0] column,
  output reg [7:0] rcon
);
  localparam IDLE = 3'd0, SUB = 3'd1, SHIFT = 3'd2, MIX = 3'd3, DONE = 3'd4;
  reg [2:0] state, state_next;
  reg [3:0] round, rounds;
  reg round_inc, column_inc;

  always @(*) begin
    case (key_size)
      1: rounds = 12;
      2: rounds = 14;
      default: rounds = 10;
    endcase
  end

  always @(*) begin
    state_next = state;
    load = 0;
    sub_en = 0;
    shift_en = 0;
    mix_en = 0;
    key_en = 0;
    valid = 0;
    round_inc = 0;
    column_inc = 0;
    case (state)
      IDLE: if (start) begin
        load = 1;
        state_next = SUB;
      end
      SUB: begin
        sub_en = 1;
        column_inc = 1;
        if (column == 3) state_next = SHIFT;
      end
      SHIFT: begin
        shift_en = 1;
        key_en = 1;
        state_next = MIX;
      end
      MIX: begin
        column_inc = 1;
        mix_en = round != rounds;
        if (column == 3) begin
          round_inc = 1;
          state_next = round == rounds ? DONE : SUB;
        end
      end
      default: begin
        valid = 1;
        if (taken) state_next = IDLE;
      end
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= IDLE;
      round <= 0;
      column <= 0;
      rcon <= 0;
    end else begin
      state <= state_next;
      if (column_inc) column <= column + 1;
      if (load) begin
        round <= 1;
        rcon <= !decrypt ? 8'h01 : key_size == 0 ? 8'h36 : key_size == 1 ? 8'h80 : 8'h40;
      end else if (round_inc) begin
        round <= round + 1;
        if (decrypt) rcon <= rcon == 8'h1b ? 8'h80 : rcon >> 1;
        else rcon <= rcon == 8'h80 ? 8'h1b : rcon << 1;
      end
    end
  end
endmodule
