// Write-only I2C port expander.
module i2c_expander #(parameter ADR = 7'h27) (
  input clk, rst, scl,
  inout sda,
  output reg [7:0] port
);
reg [2:0] c, d;
reg [3:0] n;
reg [7:0] sh;
reg active, addressed, ack;
wire start = c[2] && c[1] && d[2] && !d[1];
wire stop = c[2] && c[1] && !d[2] && d[1];
assign sda = ack ? 1'b0 : 1'bz;
always @(posedge clk) begin
  c <= {c[1:0], scl};
  d <= {d[1:0], sda};
  if (rst || stop || start) begin
    active <= start && !rst;
    addressed <= 0;
    ack <= 0;
    n <= 0;
    if (rst) port <= 8'hff;
  end else if (active) begin
    if (c[2:1] == 2'b01) begin
      sh <= {sh[6:0], d[1]};
      n <= n + 1;
    end
    if (c[2:1] == 2'b10 && n == 8) begin
      if (addressed) begin
        port <= sh;
        ack <= 1;
      end else if (sh == {ADR, 1'b0}) begin
        addressed <= 1;
        ack <= 1;
      end else active <= 0;
    end
    if (c[2:1] == 2'b10 && n == 9) begin
      ack <= 0;
      n <= 0;
    end
  end
end
endmodule
