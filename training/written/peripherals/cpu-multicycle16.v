// Multicycle 16-bit teaching CPU.
module cpu16(clk, rst, addr, din, dout, we, halted);
input clk, rst;
input [15:0] din;
output [15:0] addr, dout;
output we, halted;
parameter FETCH = 0, EXEC = 1, MEM = 2, HALT = 3;
reg [1:0] st;
reg [15:0] pc, ir, r [0:7];
wire [3:0] op = ir[15:12];
wire [2:0] rd = ir[11:9];
wire [15:0] a = r[ir[8:6]], b = r[ir[2:0]];
wire [15:0] imm = {{10{ir[5]}}, ir[5:0]};
assign addr = st == MEM ? a + imm : pc;
assign dout = r[rd];
assign we = st == MEM && op == 7;
assign halted = st == HALT;
always @(posedge clk)
  if (rst) begin
    pc <= 0;
    st <= FETCH;
  end else case (st)
    FETCH: begin ir <= din; pc <= pc + 1; st <= EXEC; end
    EXEC: begin
      st <= FETCH;
      case (op)
        0: r[rd] <= a + b;
        1: r[rd] <= a - b;
        2: r[rd] <= ~(a & b);
        3: r[rd] <= a >> 1;
        4: r[rd] <= a + imm;
        5: r[rd] <= {ir[8:0], 7'b0};
        6, 7: st <= MEM;
        8: if (dout == a) pc <= pc + imm;
        9: begin r[rd] <= pc; pc <= a; end
        15: st <= HALT;
      endcase
    end
    MEM: begin
      if (op == 6) r[rd] <= din;
      st <= FETCH;
    end
  endcase
endmodule
