// Machine and user mode CSRs with traps and a cycle counter.
module csr_unit (
  input logic clk, rst, we, trap, mret, irq,
  input logic [11:0] addr,
  input logic [31:0] wdata, pc,
  input logic [3:0] cause,
  output logic [31:0] rdata, mtvec, mepc,
  output logic machine, illegal, take_irq
);
  logic [63:0] cycle;
  logic [3:0] mcause;
  logic mie, mpie, mpp;
  assign illegal = !machine && (addr[9:8] != 0 || mret);
  assign take_irq = irq && (mie || !machine);
  always_comb
    case (addr)
      12'h300: rdata = {19'b0, mpp, mpp, 3'b0, mpie, 3'b0, mie, 3'b0};
      12'h301: rdata = 32'h40100100;
      12'h305: rdata = mtvec;
      12'h341: rdata = mepc;
      12'h342: rdata = 32'(mcause);
      12'hc00: rdata = cycle[31:0];
      12'hc80: rdata = cycle[63:32];
      default: rdata = 0;
    endcase
  always_ff @(posedge clk) begin
    cycle <= cycle + 1;
    if (rst) begin
      cycle <= 0; machine <= 1; mie <= 0; mtvec <= 32'h100;
    end else if (trap) begin
      mepc <= pc; mcause <= cause;
      mpie <= mie; mie <= 0;
      mpp <= machine; machine <= 1;
    end else if (mret && machine) begin
      mie <= mpie; machine <= mpp; mpp <= 0;
    end else if (we && machine) begin
      if (addr == 12'h300) {mpp, mpie, mie} <= {wdata[12], wdata[7], wdata[3]};
      if (addr == 12'h305) mtvec <= wdata;
      if (addr == 12'h341) mepc <= wdata;
    end
  end
endmodule
