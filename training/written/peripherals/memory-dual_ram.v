// RAM with a write port, a read port, byte enables and a bypass.
module dual_ram(clk, wen, be, waddr, wdata, ren, raddr, rdata);
input clk, wen, ren;
input [1:0] be;
input [5:0] waddr, raddr;
input [15:0] wdata;
output [15:0] rdata;
reg [7:0] lo [0:63];
reg [7:0] hi [0:63];
reg [15:0] q, fwd;
reg same;
assign rdata = same ? fwd : q;
always @(posedge clk) begin
  if (wen & be[0]) lo[waddr] <= wdata[7:0];
  if (wen & be[1]) hi[waddr] <= wdata[15:8];
end
always @(posedge clk)
  if (ren) begin
    q <= {hi[raddr], lo[raddr]};
    same <= wen && be == 2'b11 && waddr == raddr;
    fwd <= wdata;
  end
endmodule
