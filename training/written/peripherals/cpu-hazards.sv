// Forwarding, stalls and flushes of a five-stage pipeline.
module hazards #(parameter bit HAS_DIVIDER = 1) (
  input logic clk, rst_n, valid, taken, mem_wait,
  input logic [31:0] insn,
  output logic [1:0] forward_a, forward_b,
  output logic stall, flush
);
  logic [4:0] rs1, rs2, rd_e, rd_m, rd_w, rs1_e, rs2_e;
  logic [5:0] divide;
  logic load_e, writes, is_divide, load_use;
  logic [31:0] bubbles;
  assign rs1 = insn[19:15];
  assign rs2 = insn[24:20];

  function automatic logic [1:0] source(input logic [4:0] r);
    if (r == 0) return 0;
    if (r == rd_m) return 2;
    return r == rd_w ? 1 : 0;
  endfunction

  always_comb begin
    writes = valid;
    is_divide = 0;
    case (insn[6:0])
      7'b0100011, 7'b1100011, 7'b0001111: writes = 0;
      7'b0110011: is_divide = HAS_DIVIDER && insn[31:25] == 1 && insn[14];
      default: ;
    endcase
    load_use = load_e && rd_e != 0 && (rd_e == rs1 || rd_e == rs2);
    stall = load_use || mem_wait || divide != 0;
    flush = taken && !mem_wait;
    forward_a = source(rs1_e);
    forward_b = source(rs2_e);
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      rd_e <= 0;
      rd_m <= 0;
      rd_w <= 0;
      rs1_e <= 0;
      rs2_e <= 0;
      load_e <= 0;
      divide <= 0;
      bubbles <= 0;
    end else if (divide != 0) begin
      divide <= divide - 1;
    end else if (!mem_wait) begin
      rd_w <= rd_m;
      rd_m <= rd_e;
      rs1_e <= rs1;
      rs2_e <= rs2;
      if (load_use || flush) begin
        rd_e <= 0;
        load_e <= 0;
        bubbles <= bubbles + 1;
      end else begin
        rd_e <= writes ? insn[11:7] : 0;
        load_e <= valid && insn[6:0] == 7'b0000011;
        if (valid && is_divide) divide <= 33;
      end
    end
  end
endmodule
