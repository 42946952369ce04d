// Two-level page table walker with permission checks.
module page_walker (
  input logic clk, rst_n, miss, store, fetch, user, sum, mem_valid,
  input logic [31:0] vaddr, mem_data,
  input logic [19:0] root,
  output logic mem_req, refill, fault,
  output logic [31:0] mem_addr,
  output logic [19:0] ppn,
  output logic [3:0] cause
);
  typedef enum logic [2:0] {Idle, Load, Check, Done, Fault} state_e;
  state_e state, state_next;
  logic [31:0] pte;
  logic top, descend, leaf, allowed;
  assign leaf = pte[1] || pte[3];
  assign ppn = top ? {pte[29:20], vaddr[21:12]} : pte[29:10];
  assign cause = fetch ? 12 : store ? 15 : 13;

  always_comb begin
    allowed = fetch ? pte[3] : store ? pte[2] && pte[7] : pte[1];
    if (user && !pte[4]) allowed = 0;
    if (!user && pte[4] && (fetch || !sum)) allowed = 0;
    if (!pte[6] || (top && pte[19:10] != 0)) allowed = 0;
  end

  always_comb begin
    state_next = state;
    mem_req = 0;
    refill = 0;
    fault = 0;
    descend = 0;
    case (state)
      Idle: if (miss) state_next = Load;
      Load: begin
        mem_req = 1;
        if (mem_valid) state_next = Check;
      end
      Check: if (!pte[0] || pte[2:1] == 2'b10) state_next = Fault;
      else if (leaf) state_next = allowed ? Done : Fault;
      else if (top) begin
        descend = 1;
        state_next = Load;
      end else state_next = Fault;
      Done: begin
        refill = 1;
        state_next = Idle;
      end
      default: begin
        fault = 1;
        state_next = Idle;
      end
    endcase
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= Idle;
      pte <= 0;
      top <= 0;
      mem_addr <= 0;
    end else begin
      state <= state_next;
      if (mem_req && mem_valid) pte <= mem_data;
      if (state == Idle) begin
        top <= 1;
        mem_addr <= {root, vaddr[31:22], 2'b00};
      end else if (descend) begin
        top <= 0;
        mem_addr <= {pte[29:10], vaddr[21:12], 2'b00};
      end
    end
  end
endmodule
