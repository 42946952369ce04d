// Single-word SDRAM controller with power-up sequence and refresh.
module sdram(input clk, rst, req, we, input [21:0] addr, input [15:0] wdata,
  output reg [15:0] rdata, output reg ack, output reg [2:0] cmd,
  output reg [11:0] a, output [1:0] ba, inout [15:0] dq);
localparam NOP = 7, ACT = 3, RD = 5, WR = 4, PRE = 2, REF = 1, MRS = 0;
reg [2:0] state;
reg [13:0] delay;
reg [9:0] refresh;
assign ba = state < 4 || cmd == MRS ? 2'b00 : addr[21:20];
assign dq = cmd == WR ? wdata : 16'bz;
always @(posedge clk) begin
  cmd <= NOP;
  ack <= 0;
  refresh <= refresh + 1;
  if (rst) begin
    state <= 0;
    delay <= 10000;
    refresh <= 0;
  end else if (delay != 0)
    delay <= delay - 1;
  else case (state)
    0: begin cmd <= PRE; a <= 12'h400; delay <= 2; state <= 1; end
    1, 2: begin cmd <= REF; delay <= 7; state <= state + 1; end
    3: begin cmd <= MRS; a <= 12'h020; delay <= 2; state <= 4; refresh <= 0; end
    4: if (refresh >= 750) begin
      cmd <= REF;
      refresh <= 0;
      delay <= 7;
    end else if (req) begin
      cmd <= ACT;
      a <= addr[19:8];
      delay <= 1;
      state <= 5;
    end
    5: begin
      cmd <= we ? WR : RD;
      a <= {4'b0100, addr[7:0]};
      delay <= 2;
      state <= 6;
    end
    default: begin rdata <= dq; ack <= 1; delay <= 2; state <= 4; end
  endcase
end
endmodule
