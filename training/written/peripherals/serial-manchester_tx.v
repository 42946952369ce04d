// Manchester transmitter with a preamble, a start byte and a CRC-8.
module manchester_tx (
  input clk, rst, half_tick, valid, last,
  input [7:0] data,
  output reg take,
  output line, enable
);
  localparam IDLE = 3'd0, PREAMBLE = 3'd1, SFD = 3'd2, BODY = 3'd3, CHECK = 3'd4, GUARD = 3'd5;
  reg [2:0] state, state_next;
  reg [7:0] shift, crc, next_byte;
  reg [3:0] half;
  reg [2:0] bytes;
  reg was_last;
  wire byte_end = half_tick && half == 15;
  assign enable = state != IDLE && state != GUARD;
  assign line = enable & (shift[7] ^ half[0]);

  function [7:0] crc8(input [7:0] c);
    integer i;
    begin
      crc8 = c;
      for (i = 0; i < 8; i = i + 1) crc8 = {crc8[6:0], 1'b0} ^ (crc8[7] ? 8'h07 : 8'h00);
    end
  endfunction

  always @(*) begin
    state_next = state;
    take = 0;
    next_byte = 8'haa;
    if (byte_end) case (state)
      IDLE: if (valid) state_next = PREAMBLE;
      PREAMBLE: if (bytes == 5) begin
        next_byte = 8'h2d;
        state_next = SFD;
      end
      SFD, BODY: if (was_last || !valid) begin
        next_byte = crc;
        state_next = CHECK;
      end else begin
        next_byte = data;
        take = 1;
        state_next = BODY;
      end
      CHECK: state_next = GUARD;
      default: if (bytes == 2) state_next = IDLE;
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= IDLE;
      half <= 0;
      bytes <= 0;
      was_last <= 0;
      crc <= 0;
      shift <= 0;
    end else begin
      state <= state_next;
      if (half_tick) half <= half + 1;
      if (byte_end) begin
        shift <= next_byte;
        bytes <= state == state_next ? bytes + 1 : 0;
      end else if (half_tick && half[0]) shift <= shift << 1;
      if (take) begin
        crc <= crc8(crc ^ data);
        was_last <= last;
      end else if (state == IDLE) begin
        crc <= 0;
        was_last <= 0;
      end
    end
  end
endmodule
