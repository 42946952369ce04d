// Wishbone switch for two masters and two slaves.
module two_masters(clk, rst, m0_cyc, m0_we, m0_adr, m0_dat, m0_ack, m1_cyc, m1_we, m1_adr, m1_dat, m1_ack,
  m_rdat, s_adr, s_dat, s_we, s0_stb, s1_stb, s0_ack, s1_ack, s0_rdat, s1_rdat);
input clk, rst, m0_cyc, m0_we, m1_cyc, m1_we, s0_ack, s1_ack;
input [31:0] m0_adr, m0_dat, m1_adr, m1_dat, s0_rdat, s1_rdat;
output m0_ack, m1_ack, s_we, s0_stb, s1_stb;
output [31:0] m_rdat, s_adr, s_dat;
reg gnt, next_gnt;
wire cyc = gnt ? m1_cyc : m0_cyc;
wire ack = s0_stb & s0_ack | s1_stb & s1_ack;
always @(gnt or m0_cyc or m1_cyc)
  case (gnt)
    1'b0: next_gnt = !m0_cyc && m1_cyc;
    1'b1: next_gnt = m1_cyc || !m0_cyc;
  endcase
always @(posedge clk or posedge rst)
  if (rst) gnt <= #1 1'b0;
  else gnt <= #1 next_gnt;
assign s_adr = gnt ? m1_adr : m0_adr;
assign s_dat = gnt ? m1_dat : m0_dat;
assign s_we = gnt ? m1_we : m0_we;
assign s0_stb = cyc & (s_adr[31:28] == 4'h0);
assign s1_stb = cyc & (s_adr[31:28] == 4'h9);
assign m_rdat = s1_stb ? s1_rdat : s0_rdat;
assign m0_ack = ack & ~gnt;
assign m1_ack = ack & gnt;
endmodule
