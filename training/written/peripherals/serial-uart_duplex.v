// Full-duplex UART with loopback and break detection.
module uart(sys_clk, sys_rst_l, xmit, xdata, txd, rxd, loop, rdata, rdy, brk, idle);
input sys_clk, sys_rst_l, xmit, rxd, loop;
input [7:0] xdata;
output txd, brk, idle;
output reg [7:0] rdata;
output reg rdy;
parameter N = 434;
reg [9:0] tsr;
reg [8:0] tc, rc;
reg [3:0] tb, rb;
reg [12:0] low;
reg m, in;
assign txd = loop | tsr[0];
assign idle = tb == 0;
assign brk = low == 11 * N;
always @(posedge sys_clk or negedge sys_rst_l)
  if (~sys_rst_l) begin
    tsr <= ~0; tc <= 0; tb <= 0;
  end else if (idle) begin
    if (xmit) begin tsr <= {1'b1, xdata, 1'b0}; tb <= 10; end
  end else if (tc == N - 1) begin
    tc <= 0;
    tsr <= {1'b1, tsr[9:1]};
    tb <= tb - 1;
  end else tc <= tc + 1;
always @(posedge sys_clk) begin
  m <= loop ? tsr[0] : rxd;
  in <= m;
  low <= in ? 0 : low + !brk;
end
always @(posedge sys_clk or negedge sys_rst_l)
  if (~sys_rst_l) begin
    rc <= 0; rb <= 0; rdy <= 0; rdata <= 0;
  end else begin
    rdy <= rb == 1 && rc == 0 && in;
    if (rb == 0) begin
      if (!in) begin rb <= 10; rc <= N / 2; end
    end else if (rc == 0) begin
      rc <= N - 1;
      rb <= rb - 1;
      if (rb != 1) rdata <= {in, rdata[7:1]};
    end else rc <= rc - 1;
  end
endmodule
