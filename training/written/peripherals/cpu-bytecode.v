// 8-bit controller with one- and two-byte instructions, special registers and a timer.
module bytecode(clock, reset, rom_a, rom_q, p0_in, p1_out, tf);
input clock, reset;
output [7:0] rom_a, p1_out;
input [7:0] rom_q, p0_in;
output tf;
parameter OP = 2'd0, ARG = 2'd1, EX = 2'd2;
reg [1:0] cs, ns;
reg [7:0] pc, op, arg, a, b, p1_out, tl, th, sfr;
reg tf;
reg [7:0] last_op; // seen in waveforms only
wire wr_sfr = cs == EX && op == 8'hC5;
assign rom_a = pc;
always @(cs or rom_q)
  case (cs)
    OP: ns = rom_q[7] ? ARG : EX;
    ARG: ns = EX;
    default: ns = OP;
  endcase
always @(arg or p0_in or b or tl)
  case (arg)
    8'h80: sfr = p0_in;
    8'h8A: sfr = tl;
    8'hF0: sfr = b;
    default: sfr = 8'h00;
  endcase
always @(posedge clock)
  if (reset) begin
    cs <= OP; pc <= 0; a <= 0; b <= 0;
  end else begin
    cs <= ns;
    if (cs == OP) begin op <= rom_q; last_op <= op; end
    if (cs == ARG) arg <= rom_q;
    if (cs != EX) pc <= pc + 1;
    else case (op)
      8'h04: a <= a + 1;
      8'h14: a <= a - 1;
      8'h25: a <= a + b;
      8'h35: begin a <= b; b <= a; end
      8'h80: pc <= pc + arg;
      8'h90: if (a != 0) pc <= pc + arg;
      8'hA4: a <= arg;
      8'hB5: a <= sfr;
    endcase
  end
always @(posedge clock)
  if (reset) begin
    p1_out <= 8'hFF; tl <= 0; th <= 0; tf <= 0;
  end else begin
    tl <= tl == 8'hFF ? th : tl + 1;
    tf <= tl == 8'hFF;
    if (wr_sfr && arg == 8'h90) p1_out <= a;
    if (wr_sfr && arg == 8'h8C) th <= a;
  end
endmodule
