// Ball, paddle and score of a one-player game.
module pong(
  input clk, frame, left, right,
  input [9:0] px, py,
  output reg pixel,
  output reg [7:0] score = 0
);
reg [9:0] bx = 320, by = 40, paddle = 280;
reg dx = 1, dy = 1;
reg [6:0] pause = 0;
always @(posedge clk)
  if (frame) begin
    if (left && paddle > 0) paddle <= paddle - 4;
    else if (right && paddle < 560) paddle <= paddle + 4;
  end
always @(posedge clk)
  if (frame) begin
    if (pause != 0)
      pause <= pause - 1;
    else begin
      bx <= dx ? bx + 2 : bx - 2;
      by <= dy ? by + 2 : by - 2;
      if (bx == 4) dx <= 1;
      if (bx == 628) dx <= 0;
      if (by == 4) dy <= 1;
      if (dy && by == 440 && bx + 8 > paddle && bx < paddle + 80) begin
        dy <= 0;
        score <= score + 1;
      end
      if (by == 478) begin
        bx <= 320;
        by <= 40;
        score <= 0;
        pause <= 120;
      end
    end
  end
always @(posedge clk)
  pixel <= (px >= bx && px < bx + 8 && py >= by && py < by + 8)
        || (px >= paddle && px < paddle + 80 && py[9:3] == 56);
endmodule
