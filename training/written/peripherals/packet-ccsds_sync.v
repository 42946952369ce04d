// Frame synchroniser with a flywheel and derandomiser.
module frame_sync(
  input clk, rst, en, din,
  output reg dout, dvalid,
  output locked
);
localparam SEARCH = 0, CHECK = 1, LOCK = 2;
reg [1:0] state, misses;
reg [30:0] sh;
reg [13:0] pos;
reg [7:0] pn;
wire hit = {sh, din} == 32'h1ACFFC1D;
assign locked = state == LOCK;
always @(posedge clk) begin
  dvalid <= en && locked && pos < 8920;
  dout <= din ^ pn[0];
  if (rst) begin
    state <= SEARCH;
    misses <= 0;
    sh <= 0;
  end else if (en) begin
    sh <= {sh[29:0], din};
    pos <= pos + 1;
    pn <= {pn[7] ^ pn[5] ^ pn[3] ^ pn[0], pn[7:1]};
    if (state == SEARCH) begin
      pos <= 0;
      if (hit) state <= CHECK;
    end else if (pos == 8951) begin
      pos <= 0;
      pn <= 8'hff;
      if (hit) begin
        state <= LOCK;
        misses <= 0;
      end else if (state == CHECK || misses == 3)
        state <= SEARCH;
      else
        misses <= misses + 1;
    end
  end
end
endmodule
