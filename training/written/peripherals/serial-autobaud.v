// Measures a 0x55 character and then makes baud ticks.
module autobaud(
  input clk, rst, rx, retrain,
  output reg locked,
  output reg tick
);
reg [2:0] r, falls;
reg [19:0] width;
reg [16:0] divisor, cnt;
wire fall = r[2] & ~r[1];
always @(posedge clk) r <= {r[1:0], rx};

always @(posedge clk)
  if (rst | retrain) begin
    locked <= 0;
    falls <= 0;
    width <= 0;
  end else if (!locked) begin
    if (falls != 0) width <= width + 1;
    if (&width)
      falls <= 0;
    else if (fall) begin
      falls <= falls + 1;
      if (falls == 4) begin
        divisor <= width[19:3];
        locked <= 1;
      end
    end
  end

always @(posedge clk)
  if (!locked) begin
    cnt <= 0;
    tick <= 0;
  end else if (cnt == divisor) begin
    cnt <= 0;
    tick <= 1;
  end else begin
    cnt <= cnt + 1;
    tick <= 0;
  end
endmodule
