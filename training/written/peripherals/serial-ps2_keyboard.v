// PS/2 keyboard receiver with prefix codes and a line timeout.
module ps2_keyboard(clk, ps2c, ps2d, code, strobe, released, extended, shift);
input clk, ps2c, ps2d;
output reg [7:0] code;
output reg strobe, released, extended;
output reg shift = 0;
reg [7:0] filter = 0;
reg level = 1, brk = 0, ext = 0;
reg [10:0] frame;
reg [3:0] n = 0;
reg [15:0] idle = 0;
wire fall = level && filter == 0;
wire [7:0] b = frame[8:1];
always @(posedge clk) begin
  filter <= {filter[6:0], ps2c};
  if (filter == 8'hff) level <= 1;
  if (filter == 8'h00) level <= 0;
  idle <= fall ? 0 : idle + 1;
  strobe <= 0;
  if (fall) begin
    frame <= {ps2d, frame[10:1]};
    n <= n + 1;
  end else if (idle == 16'hffff)
    n <= 0;
  else if (n == 11) begin
    n <= 0;
    if (!frame[0] && frame[10] && ^frame[9:1]) begin
      if (b == 8'hF0) brk <= 1;
      else if (b == 8'hE0) ext <= 1;
      else begin
        code <= b;
        strobe <= 1;
        released <= brk;
        extended <= ext;
        if (b == 8'h12 || b == 8'h59) shift <= !brk;
        brk <= 0;
        ext <= 0;
      end
    end
  end
end
endmodule
