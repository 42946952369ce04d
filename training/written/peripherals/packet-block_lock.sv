// 64b/66b block lock and descrambler.
module block_lock (
  input logic clk, rst, bypass,
  input logic [1:0] header,
  input logic [63:0] din,
  output logic [63:0] dout,
  output logic lock, slip
);
  logic [57:0] state;
  logic [5:0] seen;
  logic [3:0] bad;
  logic [2:0] settle;
  wire [121:0] h = {din, state};

  always_ff @(posedge clk) begin
    state <= din[63:6];
    dout <= bypass ? din : din ^ h[82:19] ^ h[63:0];
  end

  always_ff @(posedge clk) begin
    slip <= 0;
    if (rst) begin
      lock <= 0; seen <= 0; bad <= 0; settle <= 0;
    end else if (settle != 0) begin
      settle <= settle - 1;
    end else if (!(^header) && (!lock || bad == 15)) begin
      lock <= 0;
      slip <= 1;
      seen <= 0;
      bad <= 0;
      settle <= 7;
    end else begin
      seen <= seen + 1;
      if (!(^header)) bad <= bad + 1;
      if (seen == 63) begin
        if (bad == 0) lock <= 1;
        bad <= 0;
      end
    end
  end
endmodule
