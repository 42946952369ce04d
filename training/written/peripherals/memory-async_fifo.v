// Dual-clock FIFO with Gray pointers.
module async_fifo #(parameter W = 8, A = 4) (
  input wclk, wrst_n, push,
  input [W-1:0] wdata,
  output full,
  input rclk, rrst_n, pop,
  output [W-1:0] rdata,
  output empty
);
reg [W-1:0] mem [0:(1<<A)-1];
reg [A:0] wb, wg, rb, rg, wg1, wg2, rg1, rg2;
wire [A:0] wn = wb + (push && !full);
wire [A:0] rn = rb + (pop && !empty);
assign full = wg == {~rg2[A:A-1], rg2[A-2:0]};
assign empty = rg == wg2;
assign rdata = mem[rb[A-1:0]];

always @(posedge wclk)
  if (push && !full) mem[wb[A-1:0]] <= wdata;

always @(posedge wclk or negedge wrst_n)
  if (!wrst_n)
    {wb, wg, rg1, rg2} <= 0;
  else begin
    wb <= wn;
    wg <= wn ^ (wn >> 1);
    rg1 <= rg;
    rg2 <= rg1;
  end

always @(posedge rclk or negedge rrst_n)
  if (!rrst_n)
    {rb, rg, wg1, wg2} <= 0;
  else begin
    rb <= rn;
    rg <= rn ^ (rn >> 1);
    wg1 <= wg;
    wg2 <= wg1;
  end
endmodule
