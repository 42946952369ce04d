// APB system control: ID, lockable clock settings, privileged pin mux, sticky faults.
module apb_syscon (
  input logic pclk, presetn, psel, penable, pwrite,
  input logic [2:0] pprot,
  input logic [11:0] paddr,
  input logic [31:0] pwdata,
  input logic [3:0] fault,
  output logic [31:0] prdata, pinmux,
  output logic [7:0] clkdiv,
  output logic pslverr, irq
);
  logic lock;
  logic [3:0] status, mask;
  wire wr = psel && penable && pwrite && pprot[0];
  assign pslverr = psel && penable && pwrite && !pprot[0];
  assign irq = |(status & mask);
  always_ff @(posedge pclk or negedge presetn)
    if (!presetn) begin
      lock <= 0; status <= 0; mask <= 0; pinmux <= 0; clkdiv <= 1;
    end else begin
      status <= status | fault;
      if (wr)
        case (paddr)
          12'h004: lock <= lock | pwdata[0];
          12'h008: if (!lock) clkdiv <= pwdata[7:0];
          12'h00c: if (!lock) pinmux <= pwdata;
          12'h010: status <= (status & ~pwdata[3:0]) | fault;
          12'h014: mask <= pwdata[3:0];
          default: ;
        endcase
    end
  always_comb
    case (paddr)
      12'h000: prdata = 32'h5343_0102;
      12'h004: prdata = 32'(lock);
      12'h008: prdata = 32'(clkdiv);
      12'h00c: prdata = pinmux;
      12'h010: prdata = 32'(status);
      12'h014: prdata = 32'(mask);
      default: prdata = 0;
    endcase
endmodule
