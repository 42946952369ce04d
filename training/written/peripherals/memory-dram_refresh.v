// Fast-page DRAM controller with CAS-before-RAS refresh.
module dram(CLK, nRESET, nAS, A, MA, nRAS, nCAS, nDTACK);
input CLK, nRESET, nAS;
input [23:2] A;
output [9:0] MA;
output reg nRAS, nCAS, nDTACK;
reg [7:0] timer;
reg [2:0] s;
reg due, col;
wire selected = !nAS && A[23:22] == 2'b01;
assign MA = col ? A[11:2] : A[21:12];
always @(posedge CLK or negedge nRESET)
  if (!nRESET) begin
    timer <= 0;
    due <= 0;
  end else if (timer == 240) begin
    timer <= 0;
    due <= 1;
  end else begin
    timer <= timer + 1;
    if (s == 4) due <= 0;
  end
always @(posedge CLK or negedge nRESET)
  if (!nRESET) begin
    s <= 0; col <= 0;
    {nRAS, nCAS, nDTACK} <= 3'b111;
  end else
    case (s)
      0: if (due) begin nCAS <= 0; s <= 4; end
         else if (selected) begin nRAS <= 0; s <= 1; end
      1: begin col <= 1; s <= 2; end
      2: begin nCAS <= 0; nDTACK <= 0; s <= 3; end
      3: if (nAS) s <= 6;
      4: begin nRAS <= 0; s <= 5; end
      5: s <= 6;
      6: begin
        {nRAS, nCAS, nDTACK} <= 3'b111;
        col <= 0;
        s <= 7;
      end
      7: s <= 0;
    endcase
endmodule
