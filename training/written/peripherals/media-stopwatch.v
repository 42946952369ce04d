// Four-digit stopwatch on a multiplexed seven-segment display.
module bcd(input clk, clr, en, output reg [3:0] q, output co);
  assign co = en && q == 9;
  always @(posedge clk)
    if (clr || co) q <= 0;
    else if (en) q <= q + 1;
endmodule

module stopwatch(input clk, clr, start, stop, output reg [6:0] seg, output [3:0] an);
  reg [19:0] div;
  reg [17:0] scan = 0;
  reg running;
  wire [15:0] d;
  wire [4:0] c;
  assign c[0] = running && div == 999999;
  assign an = ~(4'b1 << scan[17:16]);
  bcd d0(clk, clr, c[0], d[3:0], c[1]);
  bcd d1(clk, clr, c[1], d[7:4], c[2]);
  bcd d2(clk, clr, c[2], d[11:8], c[3]);
  bcd d3(clk, clr, c[3], d[15:12], c[4]);
  always @(posedge clk) begin
    scan <= scan + 1;
    if (clr || c[0]) div <= 0;
    else if (running) div <= div + 1;
    if (clr || stop || c[4]) running <= 0;
    else if (start) running <= 1;
  end
  always @*
    case (d[4*scan[17:16] +: 4])
      0: seg = 7'h40;
      1: seg = 7'h79;
      2: seg = 7'h24;
      3: seg = 7'h30;
      4: seg = 7'h19;
      5: seg = 7'h12;
      6: seg = 7'h02;
      7: seg = 7'h78;
      8: seg = 7'h00;
      default: seg = 7'h10;
    endcase
endmodule
