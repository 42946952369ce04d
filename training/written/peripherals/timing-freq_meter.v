// Frequency meter with a one-second gate.
module freq_meter #(parameter HZ = 50_000_000) (
  input wire clk,
  input wire rst,
  input wire sig,
  output reg [23:0] freq,
  output reg over,
  output reg update
);
reg [31:0] gate;
reg [23:0] count;
reg [2:0] s;
reg carry;
wire last = gate == HZ - 1;

always @(posedge clk) begin
  s <= {s[1:0], sig};
  update <= last;
  if (rst || last) gate <= 0;
  else gate <= gate + 1;
end

always @(posedge clk) begin
  if (rst || last) begin
    count <= 0;
    carry <= 0;
  end else if (s[1] && !s[2]) begin
    count <= count + 1;
    if (count == 24'hffffff) carry <= 1;
  end
end

always @(posedge clk) begin
  if (rst) begin
    freq <= 0;
    over <= 0;
  end else if (last) begin
    freq <= count;
    over <= carry;
  end
end
endmodule
