// Wishbone RAM whose first quarter can be write-protected.
module wb_ram(clk_i, rst_i, cyc_i, stb_i, we_i, adr_i, dat_i, dat_o, ack_o, err_o, wp_i);
input clk_i, rst_i, cyc_i, stb_i, we_i, wp_i;
input [6:0] adr_i;
input [31:0] dat_i;
output [31:0] dat_o;
output ack_o, err_o;
reg [31:0] ram [127:0];
reg [31:0] dat_o;
reg ack_o, err_o;
wire acc = cyc_i & stb_i & ~ack_o & ~err_o;
wire refuse = we_i & wp_i & (adr_i[6:5] == 2'b00);
always @(posedge clk_i) begin
  if (acc & we_i & ~refuse) ram[adr_i] <= #1 dat_i;
  dat_o <= #1 ram[adr_i];
end
always @(posedge clk_i or posedge rst_i)
  if (rst_i) begin
    ack_o <= #1 1'b0;
    err_o <= #1 1'b0;
  end else begin
    ack_o <= #1 acc & ~refuse;
    err_o <= #1 acc & refuse;
  end
endmodule
