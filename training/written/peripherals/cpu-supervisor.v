// 8-bit core with user and supervisor modes and a fence register.
module supervisor(clk, rst, iaddr, idata, daddr, dout, din, dwr, super_mode);
input clk, rst;
output [7:0] iaddr, daddr, dout;
input [11:0] idata;
input [7:0] din;
output dwr, super_mode;
reg [7:0] ip, acc, fence, link;
reg super_mode;
wire [3:0] opcode = idata[11:8];
wire memop = opcode == 2 || opcode == 3;
wire denied = !super_mode && (memop && daddr < fence || opcode > 13);
assign iaddr = ip;
assign daddr = idata[7:0];
assign dout = acc;
assign dwr = opcode == 3 && !denied;
always @(posedge clk)
  if (rst) begin
    ip <= 0; acc <= 0; fence <= 8'h80; link <= 0; super_mode <= 1;
  end else if (denied || opcode == 13) begin
    link <= ip + 1;
    ip <= denied ? 8'h02 : 8'h04;
    super_mode <= 1;
  end else begin
    ip <= ip + 1;
    case (opcode)
      1: acc <= idata[7:0];
      2: acc <= din;
      4: acc <= acc + idata[7:0];
      5: acc <= ~(acc & idata[7:0]);
      6: if (acc == 0) ip <= idata[7:0];
      12: if (super_mode) link <= acc;
      14: fence <= acc;
      15: begin ip <= link; super_mode <= 0; end
    endcase
  end
endmodule
