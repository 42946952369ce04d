// Byte-wide chained cipher whose key is shifted in, with a leftover count of bytes.
module byte_cbc(clk, rst_n, key_wr, data_wr, din, dout, dout_vld, busy);
input clk, rst_n, key_wr, data_wr;
input [7:0] din;
output [7:0] dout;
output dout_vld, busy;
reg [63:0] key;
reg [7:0] x, dout;
reg [2:0] r;
reg busy, dout_vld;
reg [15:0] dbg_bytes;
wire [7:0] m = x ^ key[8*r +: 8];
wire [7:0] y = {m[4:0], m[7:5]} + {m[3:0] & m[7:4], 4'h7};
always @(posedge clk)
  if (key_wr) key <= {key[55:0], din};
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    busy <= 0; dout_vld <= 0; dout <= 0; r <= 0; x <= 0; dbg_bytes <= 0;
  end else begin
    dout_vld <= 0;
    if (busy) begin
      x <= y;
      r <= r + 1;
      if (r == 7) begin
        busy <= 0;
        dout <= y;
        dout_vld <= 1;
      end
    end else if (data_wr) begin
      x <= din ^ dout;
      busy <= 1;
      dbg_bytes <= dbg_bytes + 1;
    end
  end
endmodule
