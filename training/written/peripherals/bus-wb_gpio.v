// Wishbone GPIO with edge interrupts.
module wb_gpio(wb_clk_i, wb_rst_i, wb_cyc_i, wb_stb_i, wb_we_i, wb_adr_i,
  wb_dat_i, wb_dat_o, wb_ack_o, pad_i, pad_o, pad_oe, int_o);
input wb_clk_i, wb_rst_i, wb_cyc_i, wb_stb_i, wb_we_i;
input [2:0] wb_adr_i;
input [15:0] wb_dat_i, pad_i;
output [15:0] wb_dat_o, pad_o, pad_oe;
output wb_ack_o, int_o;
reg [15:0] wb_dat_o, pad_o, pad_oe, s1, s2, s3, ie, is;
reg wb_ack_o;
wire wr = wb_cyc_i & wb_stb_i & wb_we_i & wb_ack_o;
assign int_o = |is;

always @(posedge wb_clk_i)
  wb_ack_o <= #1 wb_cyc_i & wb_stb_i & ~wb_ack_o;
always @(posedge wb_clk_i)
  {s3, s2, s1} <= #1 {s2, s1, pad_i};
always @(posedge wb_clk_i or posedge wb_rst_i)
  if (wb_rst_i) pad_o <= #1 0;
  else if (wr && wb_adr_i == 1) pad_o <= #1 wb_dat_i;
  else if (wr && wb_adr_i == 5) pad_o <= #1 pad_o ^ wb_dat_i;
always @(posedge wb_clk_i or posedge wb_rst_i)
  if (wb_rst_i) pad_oe <= #1 0;
  else if (wr && wb_adr_i == 2) pad_oe <= #1 wb_dat_i;
always @(posedge wb_clk_i or posedge wb_rst_i)
  if (wb_rst_i) ie <= #1 0;
  else if (wr && wb_adr_i == 3) ie <= #1 wb_dat_i;
always @(posedge wb_clk_i or posedge wb_rst_i)
  if (wb_rst_i) is <= #1 0;
  else if (wr && wb_adr_i == 4) is <= #1 is & ~wb_dat_i;
  else is <= #1 is | (s2 & ~s3 & ie);

always @(posedge wb_clk_i)
  case (wb_adr_i)
    1: wb_dat_o <= #1 pad_o;
    2: wb_dat_o <= #1 pad_oe;
    3: wb_dat_o <= #1 ie;
    4: wb_dat_o <= #1 is;
    default: wb_dat_o <= #1 s2;
  endcase
endmodule
