// GMII receiver: start delimiter, address filter, length and FCS check.
module eth_rx(
  input clk, rst, dv, promisc,
  input [7:0] rxd,
  input [47:0] mac,
  output reg good,
  output reg [15:0] crc_errors
);
reg in_frame;
reg [10:0] len;
reg [47:0] dst;
reg [31:0] crc;
function [31:0] step(input [31:0] c, input [7:0] d);
  integer i;
  begin
    step = c ^ d;
    for (i = 0; i < 8; i = i + 1)
      step = (step >> 1) ^ ({32{step[0]}} & 32'hEDB88320);
  end
endfunction
wire for_us = promisc || dst == mac || dst == 48'hffffffffffff;
always @(posedge clk) begin
  good <= 0;
  if (rst) begin
    in_frame <= 0;
    crc_errors <= 0;
  end else if (!in_frame) begin
    crc <= ~0;
    len <= 0;
    if (dv && rxd == 8'hD5) in_frame <= 1;
  end else if (dv) begin
    crc <= step(crc, rxd);
    if (len != 2047) len <= len + 1;
    if (len < 6) dst <= {dst[39:0], rxd};
  end else begin
    in_frame <= 0;
    if (crc != 32'hDEBB20E3) crc_errors <= crc_errors + 1;
    else good <= for_us && len >= 64 && len <= 1518;
  end
end
endmodule
