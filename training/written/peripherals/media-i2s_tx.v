// I2S transmitter that mutes on underrun.
module i2s_tx(
  input mclk, rst_n, valid, mute,
  input [23:0] left, right,
  output ready, bclk, lrclk,
  output reg sdata,
  output reg [7:0] underruns
);
reg [7:0] cnt;
reg [63:0] sh;
assign bclk = cnt[1];
assign lrclk = cnt[7];
assign ready = cnt == 8'hff;

always @(posedge mclk or negedge rst_n) begin
  if (!rst_n) cnt <= 0;
  else cnt <= cnt + 1;
end

always @(posedge mclk or negedge rst_n) begin
  if (!rst_n) begin
    sh <= 0;
    sdata <= 0;
  end else if (cnt[1:0] == 3) begin
    sdata <= sh[63];
    if (!ready)
      sh <= sh << 1;
    else if (valid && !mute)
      sh <= {left, 8'b0, right, 8'b0};
    else
      sh <= 0;
  end
end

always @(posedge mclk or negedge rst_n) begin
  if (!rst_n)
    underruns <= 0;
  else if (ready && !valid && underruns != 255)
    underruns <= underruns + 1;
end
endmodule
