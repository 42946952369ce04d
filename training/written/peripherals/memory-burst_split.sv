// Splits a transfer into bursts that stay inside 4 KiB pages.
module burst_split #(parameter MAX = 16, OUTSTANDING = 4) (
  input logic clk, rst_n, start, awready, bvalid,
  input logic [1:0] bresp,
  input logic [31:0] base,
  input logic [19:0] words,
  output logic [31:0] awaddr,
  output logic [7:0] awlen,
  output logic awvalid, done, error
);
  typedef enum logic [1:0] {Idle, Size, Issue, Drain} state_e;
  state_e state, state_next;
  logic [19:0] left;
  logic [10:0] to_page, size;
  logic [2:0] open;
  logic issued;
  logic [31:0] stall_cycles;
  assign to_page = 11'd1024 - awaddr[11:2];
  assign issued = awvalid && awready;

  always_comb begin
    size = MAX;
    if (to_page < size) size = to_page;
    if (left < size) size = left[10:0];
  end

  always_comb begin
    state_next = state;
    awvalid = 0;
    done = 0;
    case (state)
      Idle: if (start) state_next = Size;
      Size: if (left == 0 || error) state_next = Drain;
      else if (open < OUTSTANDING) state_next = Issue;
      Issue: begin
        awvalid = 1;
        if (awready) state_next = Size;
      end
      Drain: if (open == 0) begin
        done = 1;
        state_next = Idle;
      end
    endcase
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= Idle;
      left <= 0;
      open <= 0;
      awaddr <= 0;
      awlen <= 0;
      error <= 0;
      stall_cycles <= 0;
    end else begin
      state <= state_next;
      if (state == Idle && start) begin
        awaddr <= base;
        left <= words;
        error <= 0;
      end
      if (state == Size) awlen <= size - 1;
      if (issued) begin
        awaddr <= awaddr + {size, 2'b00};
        left <= left - size;
      end
      open <= open + issued - bvalid;
      if (bvalid && bresp[1]) error <= 1;
      if (awvalid && !awready) stall_cycles <= stall_cycles + 1;
    end
  end
endmodule
