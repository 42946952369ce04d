// Sends words as one line of text: a colon, 8 hexadecimal digits for each word, the CRC-32 of those digits, a line feed.
`timescale 1ns / 1fs

module laocoon_framer #(
    parameter BIT_CYCLES = 104
) (
    input  wire        clk,
    input  wire        reset,
    input  wire        send,
    input  wire [31:0] word,
    input  wire        first,
    input  wire        last,
    output wire        busy,
    output wire        tx
);
  localparam [2:0] IDLE = 3'd0, COLON = 3'd1, WORD = 3'd2, CHECKSUM = 3'd3, LINE_FEED = 3'd4;
  reg [2:0] state;
  reg [31:0] digits;
  reg [2:0] digits_sent;
  reg ends_frame;
  reg [31:0] crc;

  function [31:0] crc_after(input [31:0] so_far, input [7:0] octet);
    integer i;
    begin
      crc_after = so_far ^ {24'd0, octet};
      for (i = 0; i < 8; i = i + 1) crc_after = (crc_after >> 1) ^ (crc_after[0] ? 32'hEDB88320 : 32'd0);
    end
  endfunction

  wire [3:0] nibble = digits[31:28];
  wire [7:0] digit = nibble < 4'd10 ? {4'h3, nibble} : {4'h4, nibble - 4'd9};
  wire [31:0] next_crc = crc_after(crc, digit);
  wire [7:0] character = state == COLON ? ":" : state == LINE_FEED ? "\n" : digit;

  wire uart_busy;
  laocoon_uart_tx #(.BIT_CYCLES(BIT_CYCLES)) uart (
      .clk(clk), .reset(reset), .send(state != IDLE), .data(character), .busy(uart_busy), .tx(tx)
  );
  assign busy = state != IDLE || uart_busy;

  always @(posedge clk)
    if (reset) begin
      state <= IDLE;
    end else if (state == IDLE) begin
      digits_sent <= 3'd0;
      if (send) begin
        digits <= word;
        ends_frame <= last;
        state <= first ? COLON : WORD;
      end
    end else if (!uart_busy) begin
      case (state)
        COLON: begin
          crc <= 32'hFFFFFFFF;
          state <= WORD;
        end
        WORD: begin
          crc <= next_crc;
          digits <= digits_sent == 3'd7 ? ~next_crc : digits << 4;
          digits_sent <= digits_sent + 1'b1;
          if (digits_sent == 3'd7) state <= ends_frame ? CHECKSUM : IDLE;
        end
        CHECKSUM: begin
          digits <= digits << 4;
          digits_sent <= digits_sent + 1'b1;
          if (digits_sent == 3'd7) state <= LINE_FEED;
        end
        default: state <= IDLE;
      endcase
    end
endmodule
