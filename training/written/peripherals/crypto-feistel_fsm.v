// Sixteen-round Feistel cipher with a separate next-state block.
module feistel_fsm(clk, reset, start, key, din, dout, ready);
input clk, reset, start;
input [63:0] key, din;
output [63:0] dout;
output ready;
parameter S_IDLE = 2'b00, S_LOAD = 2'b01, S_RUN = 2'b10, S_DONE = 2'b11;
reg [1:0] state, next_state;
reg [31:0] L, R;
reg [63:0] K, dout;
reg [3:0] round;
wire [31:0] sum = R + K[31:0];
wire [31:0] F = {sum[20:0], sum[31:21]} ^ (sum & {sum[2:0], sum[31:3]});
assign ready = state == S_IDLE;
always @(state or start or round)
  case (state)
    S_IDLE: next_state = start ? S_LOAD : S_IDLE;
    S_LOAD: next_state = S_RUN;
    S_RUN: next_state = round == 4'd15 ? S_DONE : S_RUN;
    S_DONE: next_state = S_IDLE;
  endcase
always @(posedge clk or posedge reset)
  if (reset) state <= S_IDLE;
  else state <= next_state;
always @(posedge clk)
  if (state == S_LOAD) begin
    {L, R} <= din;
    K <= key;
    round <= 0;
  end else if (state == S_RUN) begin
    L <= R;
    R <= L ^ F;
    K <= {K[50:0], K[63:51]};
    round <= round + 1;
  end else if (state == S_DONE)
    dout <= {R, L};
endmodule
