// Vending machine with stock, change and a refund timeout.
module vending(
  input clk, reset, buy, cancel, refill,
  input [1:0] coin, item,
  output reg [7:0] credit,
  output reg vend, nickel,
  output sold_out
);
reg [3:0] stock [0:3];
reg [15:0] idle;
reg refund;
reg [7:0] price;
integer i;
assign sold_out = stock[item] == 0;
always @*
  case (item)
    0: price = 50;
    1: price = 65;
    2: price = 80;
    3: price = 125;
  endcase
always @(posedge clk) begin
  vend <= 0;
  nickel <= 0;
  idle <= coin || credit == 0 ? 0 : idle + 1;
  if (reset) begin
    credit <= 0;
    refund <= 0;
  end else if (refund) begin
    if (credit == 0) refund <= 0;
    else begin credit <= credit - 5; nickel <= 1; end
  end else if (coin && credit <= 230)
    credit <= credit + (coin == 3 ? 25 : coin * 5);
  else if (buy && !sold_out && credit >= price) begin
    credit <= credit - price;
    stock[item] <= stock[item] - 1;
    vend <= 1;
    refund <= 1;
  end else if (cancel || idle == 30000)
    refund <= 1;
  if (reset || refill)
    for (i = 0; i < 4; i = i + 1) stock[i] <= 10;
end
endmodule
