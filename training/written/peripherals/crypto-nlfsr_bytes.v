// Byte stream cipher: a linear and a nonlinear register, eight steps a clock.
module nlfsr_bytes(CLK, RST, KEY, IV, EN, DIN, DOUT, RDY);
input CLK, RST, EN;
input [79:0] KEY;
input [63:0] IV;
input [7:0] DIN;
output [7:0] DOUT;
output RDY;
reg [79:0] N, L;
reg [4:0] CNT;
reg [7:0] DOUT;
wire [7:0] Z = N[9:2] ^ L[32:25] ^ (L[53:46] & N[70:63]) ^ (L[10:3] & L[71:64]);
wire [7:0] FB = RDY ? 8'h00 : Z;
wire [7:0] LN = L[7:0] ^ L[18:11] ^ L[44:37] ^ L[66:59];
wire [7:0] NN = L[7:0] ^ N[7:0] ^ N[28:21] ^ (N[40:33] & N[59:52]) ^ (N[22:15] & N[67:60]);
assign RDY = CNT == 5'd20;
always @(posedge CLK)
  if (RST == 1'b1) begin
    N <= KEY;
    L <= {16'hFFFF, IV};
    CNT <= 5'd0;
  end else if (EN == 1'b1 || RDY == 1'b0) begin
    N <= {NN ^ FB, N[79:8]};
    L <= {LN ^ FB, L[79:8]};
    if (RDY == 1'b0) CNT <= CNT + 5'd1;
  end
always @(posedge CLK)
  if (EN == 1'b1 && RDY == 1'b1) DOUT <= DIN ^ Z;
endmodule
