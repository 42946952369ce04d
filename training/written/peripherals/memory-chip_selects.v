// Static memory controller with two programmable chip selects and a sleep request.
module chip_selects(clk, rst, reg_we, reg_a, reg_d, req, wr, adr, ack, cs_n, oe_n, we_n, susp_req, suspended);
input clk, rst, reg_we, req, wr, susp_req;
input [1:0] reg_a;
input [31:0] reg_d, adr;
output ack, oe_n, we_n, suspended;
output [1:0] cs_n;
parameter IDLE = 5'b00001, SETUP = 5'b00010, STROBE = 5'b00100, ACK = 5'b01000, SUSP = 5'b10000;
reg [4:0] state, next_state;
reg [31:0] csc0, csc1;
reg [7:0] mask, tmr;
reg [31:0] spare; // kept for a third chip select
wire hit0 = csc0[0] && ((adr[31:24] ^ csc0[23:16]) & mask) == 0;
wire hit1 = csc1[0] && ((adr[31:24] ^ csc1[23:16]) & mask) == 0;
wire wp = hit0 ? csc0[1] : csc1[1];
assign cs_n = ~({hit1 & ~hit0, hit0} & {2{|state[3:1]}});
assign oe_n = ~(state[2] & ~wr);
assign we_n = ~(state[2] & wr & ~wp);
assign ack = state[3];
assign suspended = state[4];
always @(posedge clk or posedge rst)
  if (rst) begin
    csc0 <= 32'h0000_0f01; csc1 <= 0; mask <= 8'hff; spare <= 0;
  end else if (reg_we)
    case (reg_a)
      0: csc0 <= reg_d;
      1: csc1 <= reg_d;
      2: spare <= reg_d;
      3: mask <= reg_d[7:0];
    endcase
always @(state or req or hit0 or hit1 or tmr or susp_req) begin
  next_state = state;
  case (state)
    IDLE: if (susp_req) next_state = SUSP;
      else if (req & (hit0 | hit1)) next_state = SETUP;
    SETUP: next_state = STROBE;
    STROBE: if (tmr == 0) next_state = ACK;
    SUSP: if (!susp_req) next_state = IDLE;
    default: next_state = IDLE;
  endcase
end
always @(posedge clk or posedge rst)
  if (rst) state <= IDLE;
  else state <= next_state;
always @(posedge clk)
  if (state[1]) tmr <= hit0 ? csc0[15:8] : csc1[15:8];
  else tmr <= tmr - 1;
endmodule
