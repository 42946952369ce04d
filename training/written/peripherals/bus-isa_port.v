// ISA I/O card with an output latch, an input port and an interrupt.
module isa_port(bclk, resetdrv, aen, ior_n, iow_n, sa, sd_in, sd_out, sd_oe, pins_in, relays, irq);
input bclk, resetdrv, aen, ior_n, iow_n;
input [9:0] sa;
input [7:0] sd_in, pins_in;
output [7:0] sd_out, relays;
output sd_oe, irq;
reg [7:0] relays, enable, seen, sd_out;
reg iow_1, iow_2, iow_3;
wire mine = !aen && sa[9:2] == 8'hC0;
wire write = mine && iow_2 && !iow_1;
assign sd_oe = mine && !ior_n;
assign irq = |(enable & (seen ^ pins_in));
always @(posedge bclk) begin
  iow_1 <= iow_n;
  iow_2 <= iow_1;
  iow_3 <= iow_2;
end
always @(posedge bclk or posedge resetdrv)
  if (resetdrv) begin
    relays <= 0; enable <= 0; seen <= 0;
  end else begin
    if (write && sa[1:0] == 0) relays <= sd_in;
    if (write && sa[1:0] == 1) enable <= sd_in;
    if (sd_oe && sa[1:0] == 2) seen <= pins_in;
  end
always @(sa or relays or enable or pins_in)
  case (sa[1:0])
    0: sd_out = relays;
    1: sd_out = enable;
    2: sd_out = pins_in;
    3: sd_out = 8'h5A;
  endcase
endmodule
