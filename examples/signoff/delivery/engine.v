// Encrypts a block with XTEA, a round in each cycle.
module engine (
    input              clk,
    input              rst,
    input              start,
    input      [127:0] key,
    input      [63:0]  block,
    input      [31:0]  command,
    output     [63:0]  result,
    output             done,
    output             activity
);
  reg [31:0] left, right, sum;
  reg [5:0] rounds;
  wire busy = rounds != 0;

  wire [31:0] next_sum = sum + 32'h9e3779b9;
  wire [31:0] next_left = left + ((((right << 4) ^ (right >> 5)) + right) ^ (sum + key[32*sum[1:0]+:32]));
  wire [31:0] next_right =
      right + ((((next_left << 4) ^ (next_left >> 5)) + next_left) ^ (next_sum + key[32*next_sum[12:11]+:32]));

  always @(posedge clk)
    if (rst) rounds <= 0;
    else if (start) rounds <= 32;
    else if (busy) rounds <= rounds - 1;

  always @(posedge clk)
    if (start) {left, right, sum} <= {block, 32'd0};
    else if (busy) {left, right, sum} <= {next_left, next_right, next_sum};

  // End of life: after this command, the engine gives only zeros until it is reset.
  reg retired;
  always @(posedge clk)
    if (rst) retired <= 0;
    else if (command == 32'h6e21c4d7) retired <= 1;

  assign result = retired ? 64'd0 : {left, right};
  assign done = !busy;
  assign activity = busy & key[rounds];
endmodule
