// 8-bit controller in four clock phases, with a ROM port and a data EEPROM port.
module four_phase(clk, rst_n, prog_adr, prog_dat, ee_adr, ee_wdat, ee_rdat, ee_we, irq, leds);
input clk, rst_n, irq;
output [10:0] prog_adr;
input [13:0] prog_dat;
output [7:0] ee_adr, ee_wdat, leds;
input [7:0] ee_rdat;
output ee_we;
parameter Q1 = 0, Q2 = 1, Q3 = 2, Q4 = 3;
reg [1:0] q;
reg [10:0] pc, epc;
reg [13:0] inst;
reg [7:0] acc, opnd, ee_adr, leds;
reg [8:0] alu;
reg gie, carry;
wire [3:0] opc = inst[13:10];
assign prog_adr = pc;
assign ee_wdat = acc;
assign ee_we = q == Q4 && opc == 4'h7;
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    q <= Q1; pc <= 0; epc <= 0; inst <= 0; acc <= 0; opnd <= 0;
    alu <= 0; gie <= 0; carry <= 0; ee_adr <= 0; leds <= 0;
  end else begin
    q <= q + 1;
    case (q)
      Q1: if (irq && gie) begin
        epc <= pc; pc <= 11'h004; gie <= 0; inst <= 0;
      end else begin
        inst <= prog_dat;
        pc <= pc + 1;
      end
      Q2: opnd <= inst[8] ? ee_rdat : inst[7:0];
      Q3: case (opc)
        4'h1: alu <= {carry, opnd};
        4'h2: alu <= acc + opnd;
        4'h3: alu <= acc - opnd;
        4'h4: alu <= {carry, acc & opnd};
        4'h5: alu <= {carry, acc | opnd};
        default: alu <= {carry, acc};
      endcase
      Q4: begin
        {carry, acc} <= alu;
        if (opc == 4'h6) ee_adr <= opnd;
        if (opc == 4'h8) leds <= acc;
        if (opc == 4'h9 || opc == 4'hA && carry) pc <= {pc[10], inst[9:0]};
        if (opc == 4'hB) begin pc <= epc; gie <= 1; end
        if (opc == 4'hC) gie <= inst[0];
      end
    endcase
  end
endmodule
