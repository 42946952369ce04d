// Asynchronous SRAM controller with wait states.
module sram_ctrl(
  input clk, reset, mem, rw,
  input [17:0] addr,
  input [15:0] din,
  input [2:0] waits,
  output reg [15:0] dout,
  output ready, oe_n, we_n,
  output reg [17:0] ad,
  inout [15:0] dio
);
localparam [3:0] IDLE = 1, READ = 2, WRITE = 4, HOLD = 8;
reg [3:0] state, nxt;
reg [2:0] w;
reg [15:0] wbuf;
assign ready = state[0];
assign oe_n = !state[1];
assign we_n = !state[2];
assign dio = |state[3:2] ? wbuf : 16'hzzzz;
always @* begin
  nxt = state;
  case (state)
    IDLE: if (mem) nxt = rw ? READ : WRITE;
    READ: if (w == 0) nxt = IDLE;
    WRITE: if (w == 0) nxt = HOLD;
    default: nxt = IDLE;
  endcase
end
always @(posedge clk, posedge reset)
  if (reset) state <= IDLE;
  else state <= nxt;
always @(posedge clk) begin
  if (ready && mem) begin
    ad <= addr;
    wbuf <= din;
    w <= waits;
  end else if (w != 0)
    w <= w - 1;
  if (state == READ && w == 0) dout <= dio;
end
endmodule
