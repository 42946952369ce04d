// Iterative XTEA, one half-round a clock.
module xtea(input clk, rst, load_key, start, decrypt,
  input [127:0] key_in, input [63:0] din,
  output [63:0] dout, output reg done);
localparam [31:0] DELTA = 32'h9E3779B9;
reg [127:0] key;
reg [31:0] v0, v1, sum;
reg [5:0] round;
reg busy, dec;
wire second = round[0] ^ dec;
wire [31:0] v = second ? v0 : v1;
wire [1:0] ki = second ? sum[12:11] : sum[1:0];
wire [31:0] f = (((v << 4) ^ (v >> 5)) + v) ^ (sum + key[ki*32 +: 32]);
assign dout = done ? {v0, v1} : 64'd0;

always @(posedge clk)
  if (load_key && !busy) key <= key_in;

always @(posedge clk)
  if (rst) begin
    busy <= 0;
    done <= 0;
  end else if (busy) begin
    if (second) v1 <= dec ? v1 - f : v1 + f;
    else v0 <= dec ? v0 - f : v0 + f;
    if (!round[0]) sum <= dec ? sum - DELTA : sum + DELTA;
    round <= round + 1;
    if (round == 63) begin
      busy <= 0;
      done <= 1;
    end
  end else if (start) begin
    {v0, v1} <= din;
    sum <= decrypt ? 32'hC6EF3720 : 0;
    dec <= decrypt;
    round <= 0;
    busy <= 1;
    done <= 0;
  end
endmodule
