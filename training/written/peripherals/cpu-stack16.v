// 16-bit stack machine with a return stack.
module stack16(
  input clk, reset,
  input [15:0] insn, io_in,
  output reg [12:0] pc,
  output reg [15:0] t,
  output [15:0] n,
  output io_wr
);
reg [15:0] ds [0:15];
reg [12:0] rs [0:15];
reg [3:0] dp, rp;
reg [15:0] alu;
assign n = ds[dp];
assign io_wr = insn[15:13] == 3 && insn[5];
always @*
  case (insn[10:8])
    0: alu = t;
    1: alu = n;
    2: alu = t + n;
    3: alu = t & n;
    4: alu = t ^ n;
    5: alu = {16{n == t}};
    6: alu = n >> t[3:0];
    7: alu = io_in;
  endcase
always @(posedge clk)
  if (reset) {pc, dp, rp, t} <= 0;
  else begin
    pc <= pc + 1;
    casez (insn[15:13])
      3'b1??: begin ds[dp + 4'd1] <= t; dp <= dp + 1; t <= insn[14:0]; end
      3'b000: pc <= insn[12:0];
      3'b001: begin if (t == 0) pc <= insn[12:0]; t <= n; dp <= dp - 1; end
      3'b010: begin rs[rp + 4'd1] <= pc + 1; rp <= rp + 1; pc <= insn[12:0]; end
      3'b011: begin
        t <= alu;
        if (insn[0]) begin ds[dp + 4'd1] <= t; dp <= dp + 1; end
        if (insn[1]) dp <= dp - 1;
        if (insn[12]) begin pc <= rs[rp]; rp <= rp - 1; end
      end
    endcase
  end
endmodule
