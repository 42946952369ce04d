// Programs a word of parallel NOR flash and polls for the end.
module nor_program(
  input clk, rst, start, protect,
  input [19:0] addr,
  input [15:0] data, dq_i,
  output reg [19:0] a,
  output reg [15:0] dq_o,
  output we_n, oe_n,
  output reg busy, error
);
reg [2:0] step, t;
reg [11:0] polls;
assign we_n = !(busy && step < 4 && t[2] != t[1]);
assign oe_n = !(busy && step == 4 && t != 0);
always @*
  case (step)
    0: {a, dq_o} = {20'h555, 16'h00AA};
    1: {a, dq_o} = {20'h2AA, 16'h0055};
    2: {a, dq_o} = {20'h555, 16'h00A0};
    default: {a, dq_o} = {addr, data};
  endcase
always @(posedge clk)
  if (rst) begin
    busy <= 0;
    error <= 0;
  end else if (!busy) begin
    {step, t, polls} <= 0;
    if (start) begin
      error <= protect && addr < 20'h08000;
      busy <= !(protect && addr < 20'h08000);
    end
  end else begin
    t <= t + 1;
    if (t == 7) begin
      if (step < 4) step <= step + 1;
      else if (dq_i[7] == data[7]) busy <= 0;
      else if (&polls) begin busy <= 0; error <= 1; end
      else polls <= polls + 1;
    end
  end
endmodule
