// Memory-mapped LEDs, tick timer, UART transmitter and random source.
module io_block(
  input clk, resetn, valid, write,
  input [31:0] addr, wdata,
  input [7:0] sw,
  output reg [31:0] rdata,
  output reg [7:0] leds,
  output reg ready, irq,
  output tx
);
reg [31:0] ticks, rnd;
reg [15:0] ms, baud;
reg [9:0] sh;
reg [3:0] left;
wire sel = valid && !ready && addr[31:8] == 24'h020000;
assign tx = sh[0];
always @(posedge clk)
  if (!resetn) begin
    {ticks, ms, baud, left, leds, ready, irq} <= 0;
    sh <= ~0;
    rnd <= 32'hACE1ACE1;
  end else begin
    ready <= sel;
    rnd <= {rnd[30:0], rnd[31] ^ rnd[21] ^ rnd[1] ^ rnd[0]};
    ms <= ms + 1;
    if (ms == 11999) begin ms <= 0; ticks <= ticks + 1; irq <= 1; end
    baud <= baud + 1;
    if (baud == 103) begin
      baud <= 0;
      if (left) begin sh <= {1'b1, sh[9:1]}; left <= left - 1; end
    end
    if (sel)
      case (addr[7:0])
        8'h00: if (write) leds <= wdata; else rdata <= sw;
        8'h04: if (write) irq <= 0; else rdata <= ticks;
        8'h08: if (!write) rdata <= left != 0;
          else begin sh <= {1'b1, wdata[7:0], 1'b0}; left <= 10; baud <= 0; end
        8'h0c: rdata <= rnd;
        default: rdata <= 0;
      endcase
  end
endmodule
