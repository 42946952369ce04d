// Halt, step and breakpoint control for a small core.
module debug_unit (
  input logic clk, rst_n, we, retire, store,
  input logic [1:0] sel,
  input logic [31:0] wdata, pc, mem_addr,
  output logic halted,
  output logic [2:0] cause,
  output logic [31:0] dpc
);
  logic [31:0] bp, wp;
  logic bp_en, wp_en, step;
  logic [2:0] why;
  always_comb begin
    if (bp_en && pc == bp) why = 2;
    else if (wp_en && store && mem_addr == wp) why = 5;
    else if (step) why = 4;
    else why = 0;
  end
  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      {bp, wp, dpc} <= '0;
      {bp_en, wp_en, step, halted, cause} <= '0;
    end else begin
      if (we) begin
        unique case (sel)
          0: {wp_en, bp_en, step} <= wdata[2:0];
          1: bp <= wdata;
          2: wp <= wdata;
          3: begin
            halted <= wdata[0];
            cause <= 3;
          end
        endcase
      end
      if (retire && !halted) dpc <= pc;
      if (retire && !halted && why != 0) begin
        halted <= 1'b1;
        cause <= why;
      end
    end
  end
endmodule
