// Keyed sponge that checks a 32-bit tag.
module sponge_mac(clk, reset, init, absorb, verify, key, msg, idle, pass, fail);
input clk, reset, init, absorb, verify;
input [63:0] key;
input [31:0] msg;
output idle, pass, fail;
reg [31:0] s0, s1, s2;
reg [3:0] rounds;
reg pass, fail;
wire [31:0] p = s0 ^ {s1[26:0], s1[31:27]} ^ {s2[17:0], s2[31:18]};
assign idle = rounds == 0;
always @(posedge clk)
  if (reset) rounds <= 0;
  else if (!idle) rounds <= rounds - 1;
  else if (init | absorb) rounds <= 12;
always @(posedge clk)
  if (!idle) begin
    s0 <= s1 ^ (~s2 & p) ^ rounds;
    s1 <= {s2[20:0], s2[31:21]};
    s2 <= p;
  end else if (init)
    {s0, s1, s2} <= {32'h80400c06, key};
  else if (absorb)
    s0 <= s0 ^ msg;
always @(posedge clk)
  if (reset | init) begin
    pass <= 0;
    fail <= 0;
  end else if (verify & idle & ~fail) begin
    pass <= msg == s0;
    fail <= msg != s0;
  end
endmodule
