// Run-length coder with an escape byte.
module run_length #(parameter ESCAPE = 8'h90) (
  input clk, rst_n, valid, flush, out_ready,
  input [7:0] data,
  output reg ready, out_valid,
  output reg [7:0] out
);
  localparam EMPTY = 3'd0, COUNT = 3'd1, MARK = 3'd2, LENGTH = 3'd3, VALUE = 3'd4;
  reg [2:0] state, state_next;
  reg [7:0] value, run;
  reg load, run_inc, run_dec, coded;
  reg [23:0] bytes_in;

  always @(*) begin
    state_next = state;
    ready = 0;
    out_valid = 0;
    out = value;
    load = 0;
    run_inc = 0;
    run_dec = 0;
    case (state)
      EMPTY: begin
        ready = 1;
        if (valid) begin
          load = 1;
          state_next = COUNT;
        end
      end
      COUNT: if (valid && data == value && run != 255) begin
        ready = 1;
        run_inc = 1;
      end else if (valid || flush) begin
        state_next = (run > 3 || value == ESCAPE) ? MARK : VALUE;
      end
      MARK: begin
        out_valid = 1;
        out = ESCAPE;
        if (out_ready) state_next = LENGTH;
      end
      LENGTH: begin
        out_valid = 1;
        out = run;
        if (out_ready) state_next = VALUE;
      end
      default: begin
        out_valid = 1;
        run_dec = out_ready;
        if (out_ready && (coded || run == 1)) state_next = EMPTY;
      end
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= EMPTY;
      value <= 0;
      run <= 0;
      coded <= 0;
      bytes_in <= 0;
    end else begin
      state <= state_next;
      if (load) begin
        value <= data;
        run <= 1;
        coded <= 0;
      end else if (run_inc) run <= run + 1;
      else if (run_dec) run <= run - 1;
      if (state == MARK) coded <= 1;
      if (valid && ready) bytes_in <= bytes_in + 1;
    end
  end
endmodule
