// Bridge from a 32-bit Wishbone master to an 8-bit slave.
module narrow_bridge(clk, rst, stb_i, we_i, adr_i, dat_i, dat_o, ack_o, b_stb, b_we, b_adr, b_wd, b_rd, b_ack);
input clk, rst, stb_i, we_i, b_ack;
input [15:2] adr_i;
input [31:0] dat_i;
input [7:0] b_rd;
output [31:0] dat_o;
output ack_o, b_stb, b_we;
output [15:0] b_adr;
output [7:0] b_wd;
reg [31:0] shift;
reg [1:0] lane;
reg b_stb, ack_o;
assign b_adr = {adr_i, lane};
assign b_we = we_i;
assign b_wd = shift[7:0];
assign dat_o = shift;
always @(posedge clk)
  if (rst) begin
    lane <= 0; b_stb <= 0; ack_o <= 0;
  end else begin
    ack_o <= 0;
    if (!b_stb) begin
      if (stb_i && !ack_o) begin
        shift <= dat_i;
        b_stb <= 1;
      end
    end else if (b_ack) begin
      shift <= {b_rd, shift[31:8]};
      lane <= lane + 1;
      if (lane == 2'b11) begin
        b_stb <= 0;
        ack_o <= 1;
      end
    end
  end
endmodule
