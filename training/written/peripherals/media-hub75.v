// Drives a 64 by 32 LED panel with binary-coded modulation.
module hub75 (
  input clk, rst, swap,
  input [11:0] upper, lower,
  output [10:0] addr,
  output reg [5:0] rgb,
  output reg [3:0] row_out,
  output reg sclk, latch, oe_n
);
  localparam FETCH = 2'd0, CLOCK = 2'd1, LATCH = 2'd2, SHOW = 2'd3;
  reg [1:0] state, state_next, plane;
  reg [5:0] column;
  reg [3:0] row;
  reg [9:0] t;
  reg bank, swap_wanted, column_inc, plane_inc;
  assign addr = {bank, row, column};

  always @(*) begin
    state_next = state;
    sclk = 0;
    latch = 0;
    oe_n = 1;
    column_inc = 0;
    plane_inc = 0;
    case (state)
      FETCH: state_next = CLOCK;
      CLOCK: begin
        sclk = 1;
        column_inc = 1;
        state_next = column == 63 ? LATCH : FETCH;
      end
      LATCH: begin
        latch = 1;
        state_next = SHOW;
      end
      SHOW: begin
        oe_n = 0;
        if (t == 10'd64 << plane) begin
          plane_inc = 1;
          state_next = FETCH;
        end
      end
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= FETCH;
      plane <= 0;
      column <= 0;
      row <= 0;
      t <= 0;
      bank <= 0;
      swap_wanted <= 0;
    end else begin
      state <= state_next;
      t <= oe_n ? 0 : t + 1;
      rgb <= {upper[8 + plane], upper[4 + plane], upper[plane], lower[8 + plane], lower[4 + plane], lower[plane]};
      if (latch) row_out <= row;
      if (column_inc) column <= column + 1;
      if (swap) swap_wanted <= 1;
      if (plane_inc) begin
        {row, plane} <= {row, plane} + 1;
        if (row == 15 && plane == 3 && swap_wanted) begin
          bank <= !bank;
          swap_wanted <= 0;
        end
      end
    end
  end
endmodule
