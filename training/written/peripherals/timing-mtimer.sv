// 64-bit machine timer with compare and software interrupt.
module mtimer (
  input logic clk_i, rst_ni, we_i,
  input logic [15:0] addr_i,
  input logic [31:0] wdata_i,
  output logic [31:0] rdata_o,
  output logic mtip_o, msip_o
);
  logic [63:0] time_q, time_d, cmp_q, cmp_d;
  logic msip_d;
  always_comb begin
    time_d = time_q + 1;
    cmp_d = cmp_q;
    msip_d = msip_o;
    if (we_i)
      case (addr_i)
        16'h0000: msip_d = wdata_i[0];
        16'h4000: cmp_d[31:0] = wdata_i;
        16'h4004: cmp_d[63:32] = wdata_i;
        default: ;
      endcase
    case (addr_i)
      16'h4000: rdata_o = cmp_q[31:0];
      16'h4004: rdata_o = cmp_q[63:32];
      16'hbff8: rdata_o = time_q[31:0];
      16'hbffc: rdata_o = time_q[63:32];
      default: rdata_o = 32'(msip_o);
    endcase
  end
  always_ff @(posedge clk_i or negedge rst_ni)
    if (!rst_ni) begin
      time_q <= '0;
      cmp_q <= '1;
      msip_o <= 0;
    end else begin
      time_q <= time_d;
      cmp_q <= cmp_d;
      msip_o <= msip_d;
    end
  assign mtip_o = time_q >= cmp_q;
endmodule
