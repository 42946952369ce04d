// UART receiver whose controller drives its counters by strobes.
module strobed_rx(clk16, rst_l, serial_in, byte_out, byte_ready);
input clk16, rst_l, serial_in;
output [7:0] byte_out;
output byte_ready;
parameter HUNT = 3'd0, HALF = 3'd1, FULL = 3'd2, TAKE = 3'd3, LAST = 3'd4;
reg [2:0] cur, nxt;
reg [3:0] ticks, nbits;
reg [7:0] byte_out;
reg meta, rxs, clr_ticks, do_shift, set_ready, byte_ready;
always @(posedge clk16 or negedge rst_l)
  if (!rst_l) {rxs, meta} <= 2'b11;
  else {rxs, meta} <= {meta, serial_in};
always @(posedge clk16 or negedge rst_l)
  if (!rst_l) ticks <= 0;
  else if (clr_ticks) ticks <= 0;
  else ticks <= ticks + 1;
always @(posedge clk16 or negedge rst_l)
  if (!rst_l) nbits <= 0;
  else if (cur == HUNT) nbits <= 0;
  else if (do_shift) nbits <= nbits + 1;
always @(posedge clk16 or negedge rst_l)
  if (!rst_l) byte_out <= 0;
  else if (do_shift) byte_out <= {rxs, byte_out[7:1]};
always @(posedge clk16 or negedge rst_l)
  if (!rst_l) cur <= HUNT;
  else cur <= nxt;
always @(posedge clk16 or negedge rst_l)
  if (!rst_l) byte_ready <= 0;
  else byte_ready <= set_ready;
always @(cur or rxs or ticks or nbits) begin
  nxt = cur;
  clr_ticks = 0; do_shift = 0; set_ready = 0;
  case (cur)
    HUNT: begin clr_ticks = 1; if (!rxs) nxt = HALF; end
    HALF: if (ticks == 6) begin clr_ticks = 1; nxt = rxs ? HUNT : FULL; end
    FULL: if (ticks == 14) nxt = nbits == 8 ? LAST : TAKE;
    TAKE: begin do_shift = 1; nxt = FULL; end
    LAST: begin set_ready = rxs; nxt = HUNT; end
    default: nxt = HUNT;
  endcase
end
endmodule
