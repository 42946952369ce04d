// Keypad lock with a changeable PIN, lockout and door timer.
module door_lock(
  input clk, rst, pressed,
  input [3:0] key,
  output reg open, lockout,
  output beep
);
reg [15:0] pin, entry;
reg [1:0] tries;
reg [19:0] timer;
reg [10:0] tone;
assign beep = tone[3];
always @(posedge clk)
  if (rst) tone <= 0;
  else if (pressed) tone <= 2047;
  else if (tone) tone <= tone - 1;
always @(posedge clk)
  if (rst) begin
    pin <= 16'h1234;
    {entry, tries, timer, open, lockout} <= 0;
  end else begin
    timer <= open || lockout ? timer + 1 : 0;
    if (open && timer == 327680) open <= 0;
    if (lockout && timer == 983040) lockout <= 0;
    if (pressed && !lockout) begin
      if (key < 10)
        entry <= {entry[11:0], key};
      else begin
        entry <= 0;
        if (open) begin
          if (key == 11) pin <= entry;
        end else if (entry == pin) begin
          open <= 1;
          tries <= 0;
        end else if (tries == 2) begin
          lockout <= 1;
          tries <= 0;
        end else tries <= tries + 1;
      end
    end
  end
endmodule
