// Logic analyser with a masked trigger and a ring buffer.
module analyser(
  input clk, rst, arm,
  input [15:0] probe, value, mask,
  input [7:0] rate, post, raddr,
  output reg [15:0] rdata,
  output reg triggered, stopped
);
reg [15:0] mem [0:255];
reg [15:0] s;
reg [7:0] div, wp, left;
reg primed;
wire take = div == rate && !stopped;
wire [7:0] rp = wp + raddr;
always @(posedge clk) begin
  s <= probe;
  div <= rst || div == rate ? 0 : div + 1;
  if (take) mem[wp] <= s;
  rdata <= mem[rp];
end
always @(posedge clk)
  if (rst || arm) begin
    wp <= 0;
    primed <= 0;
    triggered <= 0;
    stopped <= rst;
  end else if (take) begin
    wp <= wp + 1;
    if (&wp) primed <= 1;
    if (!triggered) begin
      left <= post;
      if (primed && (s & mask) == value)
        triggered <= 1;
    end else if (left == 0)
      stopped <= 1;
    else
      left <= left - 1;
  end
endmodule
