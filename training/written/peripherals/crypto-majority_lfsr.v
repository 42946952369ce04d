// Stream cipher of three shift registers, clocked by majority.
module majority_lfsr(clk, load, run, key, pbit, cbit, strobe);
input clk, load, run, pbit;
input [63:0] key;
output cbit, strobe;
reg [16:0] ra;
reg [21:0] rb;
reg [24:0] rc;
reg [6:0] mix;
reg cbit, strobe;
wire maj = (ra[7] & rb[11]) | (ra[7] & rc[12]) | (rb[11] & rc[12]);
wire warm = mix == 7'd100;
wire ks = ra[16] ^ rb[21] ^ rc[24];
always @(posedge clk)
  if (load) begin
    {ra, rb, rc} <= key;
    mix <= 0;
  end else if (run || !warm) begin
    if (ra[7] == maj) ra <= {ra[15:0], ra[16] ^ ra[13]};
    if (rb[11] == maj) rb <= {rb[20:0], rb[21] ^ rb[20]};
    if (rc[12] == maj) rc <= {rc[23:0], rc[24] ^ rc[21]};
    if (!warm) mix <= mix + 1;
  end
always @(posedge clk) begin
  strobe <= run & warm;
  if (run & warm) cbit <= pbit ^ ks;
end
endmodule
