// Textbook arbiter for four agents, with a leftover count of grants.
module fsm_arbiter(clock, reset, req, gnt);
input clock, reset;
input [3:0] req;
output [3:0] gnt;
parameter IDLE = 3'd0, G0 = 3'd1, G1 = 3'd2, G2 = 3'd3, G3 = 3'd4;
reg [2:0] state, next_state;
reg [3:0] gnt;
reg [15:0] n_grants;
always @(state or req) begin
  next_state = IDLE;
  case (state)
    IDLE: if (req[0]) next_state = G0;
      else if (req[1]) next_state = G1;
      else if (req[2]) next_state = G2;
      else if (req[3]) next_state = G3;
    G0: if (req[0]) next_state = G0;
    G1: if (req[1]) next_state = G1;
    G2: if (req[2]) next_state = G2;
    G3: if (req[3]) next_state = G3;
  endcase
end
always @(posedge clock)
  if (reset) begin
    state <= IDLE;
    gnt <= 4'b0000;
    n_grants <= 0;
  end else begin
    state <= next_state;
    gnt <= {state == G3, state == G2, state == G1, state == G0};
    if (state == IDLE && req != 0) n_grants <= n_grants + 1;
  end
endmodule
