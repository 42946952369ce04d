// 16-bit SPI master with a next-state block.
module spi_fsm(clk, rstb, start, tdat, rdat, ss, sclk, sdo, sdi, done);
input clk, rstb, start, sdi;
input [15:0] tdat;
output [15:0] rdat;
output ss, sclk, sdo, done;
parameter REST = 0, LOW = 1, HIGH = 2, FINISH = 3;
reg [1:0] cur, nxt;
reg [15:0] treg, rdat;
reg [3:0] nbit;
reg [2:0] pre;
wire tick = pre == 3'd7;
assign ss = cur == REST;
assign sclk = cur == HIGH;
assign sdo = treg[15];
assign done = cur == FINISH;
always @(cur or start or tick or nbit) begin
  nxt = cur;
  case (cur)
    REST: if (start) nxt = LOW;
    LOW: if (tick) nxt = HIGH;
    HIGH: if (tick) nxt = nbit == 15 ? FINISH : LOW;
    FINISH: nxt = REST;
  endcase
end
always @(posedge clk or negedge rstb)
  if (!rstb) cur <= REST;
  else cur <= nxt;
always @(posedge clk)
  if (cur == REST) begin
    pre <= 0;
    nbit <= 0;
    if (start) treg <= tdat;
  end else begin
    pre <= pre + 1;
    if (tick && cur == LOW) rdat <= {rdat[14:0], sdi};
    if (tick && cur == HIGH) begin
      treg <= treg << 1;
      nbit <= nbit + 1;
    end
  end
endmodule
