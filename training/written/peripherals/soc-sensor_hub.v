// Samples a sensor at intervals, averages, time-stamps and queues the results.
module sensor_hub(
  input clk, rst, adc_done, wr, pop,
  input [11:0] adc,
  input [31:0] cfg,
  output reg convert, lost,
  output [31:0] record,
  output irq
);
reg [31:0] queue [0:7];
reg [3:0] wp, rp, n;
reg [19:0] interval, t, stamp;
reg [11:0] threshold;
reg [15:0] sum;
wire [15:0] total = sum + adc;
assign record = queue[rp[2:0]];
assign irq = wp != rp;
always @(posedge clk)
  if (rst) begin
    {wp, rp, n, t, stamp, sum, threshold, convert, lost} <= 0;
    interval <= 1000;
  end else begin
    if (wr) {threshold, interval, lost} <= {cfg, 1'b0};
    convert <= t == 0;
    t <= t == 0 ? interval : t - 1;
    if (convert) stamp <= stamp + 1;
    if (pop && irq) rp <= rp + 1;
    if (adc_done) begin
      n <= n + 1;
      sum <= n == 15 ? 0 : total;
      if (n == 15 && total[15:4] >= threshold) begin
        if ((wp ^ rp) == 8)
          lost <= 1;
        else begin
          queue[wp[2:0]] <= {stamp, total[15:4]};
          wp <= wp + 1;
        end
      end
    end
  end
endmodule
