// Eight-bit controller with a call stack, ports and one interrupt.
module pico8 (
  input clk, rst_n, irq,
  input [15:0] insn,
  input [7:0] port_in,
  output reg [7:0] pc, port_out, port_id,
  output reg port_we
);
  reg [7:0] r [0:3];
  reg [7:0] stack [0:3];
  reg [1:0] sp;
  reg z, c, ie, phase, stack_error;
  reg [8:0] y;
  wire [3:0] op = insn[15:12];
  wire [7:0] a = r[insn[11:10]];
  wire [7:0] b = insn[9] ? insn[7:0] : r[insn[1:0]];

  always @(*) begin
    case (op[2:0])
      0: y = {c, b};
      1: y = a + b;
      2: y = a - b;
      3: y = {1'b0, a & b};
      4: y = {1'b0, a | b};
      5: y = {1'b0, a ^ b};
      6: y = {a, c};
      7: y = {c, port_in};
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      pc <= 0;
      sp <= 0;
      z <= 0;
      c <= 0;
      ie <= 0;
      phase <= 0;
      stack_error <= 0;
      port_we <= 0;
      port_out <= 0;
      port_id <= 0;
    end else begin
      phase <= !phase;
      port_we <= 0;
      if (!phase) begin
        port_id <= b;
      end else if (irq && ie) begin
        stack[sp] <= pc;
        sp <= sp + 1;
        ie <= 0;
        pc <= 8'hf0;
      end else begin
        pc <= pc + 1;
        case (op)
          8: begin
            port_out <= a;
            port_we <= 1;
          end
          9: pc <= b;
          10: if (z == insn[8]) pc <= b;
          11: if (c == insn[8]) pc <= b;
          12: begin
            stack[sp] <= pc + 1;
            sp <= sp + 1;
            pc <= b;
            if (sp == 3) stack_error <= 1;
          end
          13: begin
            pc <= stack[sp - 2'd1];
            sp <= sp - 1;
            if (insn[0]) ie <= 1;
          end
          14, 15: ie <= op[0];
          default: begin
            r[insn[11:10]] <= y[7:0];
            c <= y[8];
            z <= y[7:0] == 0;
          end
        endcase
      end
    end
  end
endmodule
