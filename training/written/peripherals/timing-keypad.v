// Scans and debounces a four-by-four keypad, with auto-repeat.
module keypad (
  input clk, rst_n,
  input [3:0] rows_n,
  output [3:0] columns_n,
  output reg [3:0] key,
  output reg strobe
);
  localparam SCAN = 3'd0, BOUNCE = 3'd1, HELD = 3'd2, REPEAT = 3'd3, RELEASE = 3'd4;
  reg [2:0] state, state_next;
  reg [15:0] div;
  reg [8:0] ms;
  reg [1:0] column;
  reg [3:0] r0, r1;
  reg column_inc, emit;
  wire tick = div == 49999;
  wire down = r1 != 4'hf;
  assign columns_n = ~(4'b1 << column);

  always @(*) begin
    state_next = state;
    column_inc = 0;
    emit = 0;
    if (tick) case (state)
      SCAN: if (down) state_next = BOUNCE;
      else column_inc = 1;
      BOUNCE: if (!down) state_next = SCAN;
      else if (ms == 20) begin
        emit = 1;
        state_next = HELD;
      end
      HELD: if (!down) state_next = RELEASE;
      else if (ms == 500) state_next = REPEAT;
      REPEAT: if (!down) state_next = RELEASE;
      else emit = ms == 100;
      default: if (!down && ms >= 20) state_next = SCAN;
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= SCAN;
      div <= 0;
      ms <= 0;
      column <= 0;
      r0 <= 15;
      r1 <= 15;
      key <= 0;
      strobe <= 0;
    end else begin
      state <= state_next;
      r0 <= rows_n;
      r1 <= r0;
      strobe <= emit;
      div <= tick ? 0 : div + 1;
      if (emit || state != state_next) ms <= 0;
      else if (tick) ms <= ms + 1;
      if (column_inc) column <= column + 1;
      if (emit) begin
        casez (r1)
          4'b???0: key <= {2'd0, column};
          4'b??01: key <= {2'd1, column};
          4'b?011: key <= {2'd2, column};
          default: key <= {2'd3, column};
        endcase
      end
    end
  end
endmodule
