// Eight-input priority interrupt controller with nesting.
module pic(
  input clk, rst_n, wr, inta,
  input [1:0] a,
  input [7:0] din, ir,
  output reg [7:0] dout,
  output intr
);
reg [7:0] irr, isr, imr, edge_mode, last;
reg [2:0] best;
wire [7:0] serving = isr & -isr;
wire [7:0] pend = irr & ~imr & (serving - 8'd1);
integer i;
assign intr = |pend;
always @* begin
  best = 7;
  for (i = 7; i >= 0; i = i - 1)
    if (pend[i]) best = i;
  if (inta) dout = {5'b00001, best};
  else case (a)
    0: dout = isr;
    1: dout = imr;
    2: dout = edge_mode;
    3: dout = irr;
  endcase
end
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    irr <= 0; isr <= 0; imr <= 8'hff; edge_mode <= 0; last <= 0;
  end else begin
    last <= ir;
    irr <= (edge_mode & (irr | ir & ~last)) | (~edge_mode & ir);
    if (inta && intr) begin
      isr[best] <= 1;
      irr[best] <= 0;
    end else if (wr) begin
      if (a == 0 && din == 8'h20) isr <= isr & ~serving;
      if (a == 1) imr <= din;
      if (a == 2) edge_mode <= din;
    end
  end
endmodule
