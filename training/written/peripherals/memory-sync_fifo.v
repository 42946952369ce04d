// FIFO with level flags and a leftover high-water mark.
module sync_fifo #(parameter W = 16, D = 24) (
  input clk, rst, flush, wr, rd,
  input [W-1:0] din,
  output reg [W-1:0] dout,
  output full, empty, almost_full,
  output reg overflow, underflow
);
reg [W-1:0] mem [0:D-1];
reg [4:0] wp, rp, level;
reg [4:0] dbg_peak;
wire put = wr && !full;
wire get = rd && !empty;
assign full = level == D;
assign empty = level == 0;
assign almost_full = level >= D - 4;

always @(posedge clk) begin
  if (put) mem[wp] <= din;
  if (get) dout <= mem[rp];
end

always @(posedge clk)
  if (rst || flush) begin
    wp <= 0;
    rp <= 0;
    level <= 0;
    overflow <= 0;
    underflow <= 0;
    dbg_peak <= 0;
  end else begin
    if (put) wp <= wp == D - 1 ? 0 : wp + 1;
    if (get) rp <= rp == D - 1 ? 0 : rp + 1;
    case ({put, get})
      2'b10: level <= level + 1;
      2'b01: level <= level - 1;
    endcase
    if (wr && full) overflow <= 1;
    if (rd && empty) underflow <= 1;
    if (level > dbg_peak) dbg_peak <= level;
  end
endmodule
