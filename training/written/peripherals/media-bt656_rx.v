// Finds the timing codes of a BT.656 stream, and splits luma from chroma.
module bt656_rx (
  input clk, rst_n,
  input [7:0] d,
  output reg [7:0] y, cb, cr,
  output reg pixel, field, vblank, code_error,
  output reg [9:0] column, row
);
  localparam DATA = 2'd0, GOT_FF = 2'd1, GOT_00 = 2'd2, CODE = 2'd3;
  reg [1:0] state, state_next, phase;
  reg video;
  wire f = d[6], v = d[5], h = d[4];
  wire good = d[7] && d[3:0] == {v ^ h, f ^ h, f ^ v, f ^ v ^ h};

  always @(*) begin
    state_next = DATA;
    case (state)
      DATA: if (d == 8'hff) state_next = GOT_FF;
      GOT_FF: if (d == 8'h00) state_next = GOT_00;
      GOT_00: if (d == 8'h00) state_next = CODE;
      default: ;
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= DATA;
      phase <= 0;
      video <= 0;
      pixel <= 0;
      field <= 0;
      vblank <= 0;
      code_error <= 0;
      column <= 0;
      row <= 0;
    end else begin
      state <= state_next;
      phase <= phase + 1;
      pixel <= video && phase[0];
      if (pixel) column <= column + 1;
      if (d == 8'hff || column == 720) video <= 0;
      if (state == CODE) begin
        code_error <= !good;
        if (good) begin
          field <= f;
          vblank <= v;
          phase <= 0;
          column <= 0;
          video <= !h && !v;
          if (v) row <= 0;
          else if (h) row <= row + 1;
        end
      end
    end
  end

  always @(posedge clk) begin
    case (phase)
      0: cb <= d;
      2: cr <= d;
      default: y <= d;
    endcase
  end
endmodule
