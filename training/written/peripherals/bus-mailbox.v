// Two-way mailbox with a hardware mutex.
module mailbox(
  input clk, rst, sel, we, who,
  input [1:0] a,
  input [31:0] d,
  output reg [31:0] q,
  output reg [1:0] full
);
reg [31:0] box0, box1;
reg [1:0] lost;
reg held, owner;
always @(posedge clk)
  if (rst) begin
    full <= 0;
    lost <= 0;
    held <= 0;
    owner <= 0;
  end else if (sel && we) begin
    if (a == 0) begin
      if (full[!who])
        lost[who] <= 1;
      else begin
        if (who) box0 <= d;
        else box1 <= d;
        full[!who] <= 1;
      end
    end
    if (a == 2 && owner == who) held <= 0;
  end else if (sel)
    case (a)
      0: begin q <= who ? box1 : box0; full[who] <= 0; end
      1: begin q <= {lost, full}; lost[who] <= 0; end
      2: begin
        q <= held;
        if (!held) begin
          held <= 1;
          owner <= who;
        end
      end
      3: q <= "MBX1";
    endcase
endmodule
