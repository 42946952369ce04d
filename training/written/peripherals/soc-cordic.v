// Iterative CORDIC for sine and cosine.
module cordic (
  input clk, rst, start,
  input [15:0] angle,
  output reg signed [15:0] cosine, sine,
  output reg done
);
  reg signed [16:0] x, y;
  reg signed [15:0] z;
  reg [15:0] atan;
  reg [3:0] i;
  reg busy, flip, last;

  always @(*) begin
    case (i)
      0: atan = 8192;
      1: atan = 4836;
      2: atan = 2555;
      3: atan = 1297;
      4: atan = 651;
      5: atan = 326;
      6: atan = 163;
      7: atan = 81;
      8: atan = 41;
      9: atan = 20;
      10: atan = 10;
      11: atan = 5;
      12: atan = 3;
      default: atan = 1;
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      busy <= 0;
      i <= 0;
      last <= 0;
      done <= 0;
    end else begin
      last <= busy && i == 13;
      done <= last;
      if (start && !busy) begin
        busy <= 1;
        i <= 0;
        x <= 19890;
        y <= 0;
        flip <= angle[15] ^ angle[14];
        z <= {angle[14], angle[14:0]};
      end else if (busy) begin
        i <= i + 1;
        if (i == 13) busy <= 0;
        if (z < 0) begin
          x <= x + (y >>> i);
          y <= y - (x >>> i);
          z <= z + atan;
        end else begin
          x <= x - (y >>> i);
          y <= y + (x >>> i);
          z <= z - atan;
        end
      end
      if (last) begin
        cosine <= flip ? -x : x;
        sine <= flip ? -y : y;
      end
    end
  end
endmodule
