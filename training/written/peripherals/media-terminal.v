// Cursor and scrolling of an 80 by 25 text terminal.
module terminal (
  input clk, rst, valid, vsync,
  input [7:0] ch,
  output ready,
  output reg we, bell,
  output reg [6:0] col,
  output reg [4:0] row, top,
  output reg [7:0] glyph,
  output cursor_on
);
  localparam TEXT = 3'd0, ESCAPE = 3'd1, SET_ROW = 3'd2, SET_COL = 3'd3, WIPE = 3'd4;
  reg [2:0] state;
  reg [4:0] blink = 0;
  wire printable = ch >= 8'h20 && ch < 8'h7f;
  wire newline = ch == 8'h0a || (printable && col == 79);
  assign ready = state != WIPE;
  assign cursor_on = blink[4];

  always @(posedge clk) begin
    if (vsync) blink <= blink + 1;
  end

  always @(*) begin
    if (state == WIPE) begin
      we = 1;
      glyph = 8'h20;
    end else begin
      we = valid && state == TEXT && printable;
      glyph = ch;
    end
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= TEXT;
      col <= 0;
      row <= 0;
      top <= 0;
      bell <= 0;
    end else if (state == WIPE) begin
      col <= col == 79 ? 0 : col + 1;
      if (col == 79) state <= TEXT;
    end else if (valid) begin
      bell <= ch == 8'h07;
      case (state)
        TEXT: if (newline) begin
          col <= 0;
          if (row == 24) begin
            top <= top == 24 ? 0 : top + 1;
            state <= WIPE;
          end else row <= row + 1;
        end else case (ch)
          8'h08: if (col != 0) col <= col - 1;
          8'h09: if (col < 72) col <= (col | 7) + 1;
          8'h0d: col <= 0;
          8'h1b: state <= ESCAPE;
          default: if (printable) col <= col + 1;
        endcase
        ESCAPE: begin
          state <= ch == "Y" ? SET_ROW : TEXT;
          if (ch == "H") {row, col} <= 0;
          if (ch == "A" && row != 0) row <= row - 1;
        end
        SET_ROW: begin
          if (ch >= 32 && ch < 57) row <= ch - 32;
          state <= SET_COL;
        end
        default: begin
          if (ch >= 32 && ch < 112) col <= ch - 32;
          state <= TEXT;
        end
      endcase
    end
  end
endmodule
