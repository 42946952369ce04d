// Sequences load-multiple and store-multiple instructions.
module multi_load (
  input clk, rst, start, ready, abort, privileged,
  input [31:0] insn, base,
  output reg [31:0] addr, new_base,
  output reg [3:0] index,
  output reg access, writeback, restore_status, user_bank, aborted
);
  localparam IDLE = 2'd0, COUNT = 2'd1, MOVE = 2'd2, FINISH = 2'd3;
  reg [1:0] state, state_next;
  reg [15:0] list;
  reg [4:0] n;
  integer i;
  wire up = insn[23];
  wire pre = insn[24];
  wire [15:0] rest = list & (list - 1);

  always @(*) begin
    n = 0;
    index = 0;
    for (i = 15; i >= 0; i = i - 1) begin
      n = n + list[i];
      if (list[i]) index = i;
    end
  end

  always @(*) begin
    state_next = state;
    access = 0;
    writeback = 0;
    restore_status = 0;
    user_bank = 0;
    case (state)
      IDLE: if (start && insn[27:25] == 3'b100) state_next = COUNT;
      COUNT: state_next = list == 0 ? IDLE : MOVE;
      MOVE: begin
        access = 1;
        user_bank = insn[22] && !(insn[20] && insn[15]);
        if (ready && (rest == 0 || abort)) state_next = FINISH;
      end
      FINISH: begin
        writeback = insn[21] && !aborted;
        restore_status = privileged && insn[22] && insn[20] && insn[15] && !aborted;
        state_next = IDLE;
      end
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= IDLE;
      list <= 0;
      aborted <= 0;
    end else begin
      state <= state_next;
      if (state == IDLE) list <= insn[15:0];
      if (state == COUNT) begin
        aborted <= 0;
        new_base <= up ? base + {n, 2'b00} : base - {n, 2'b00};
        addr <= (up ? base : base - {n, 2'b00}) + (pre == up ? 4 : 0);
      end
      if (access && ready) begin
        list <= rest;
        aborted <= abort;
        addr <= addr + 4;
      end
    end
  end
endmodule
