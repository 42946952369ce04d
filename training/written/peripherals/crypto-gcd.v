// Binary greatest common divisor, with a leftover cycle counter.
module gcd(clk, reset, start, x, y, result, done);
input clk, reset, start;
input [31:0] x, y;
output [31:0] result;
output done;
reg [31:0] result, a, b;
reg done, busy;
reg [4:0] twos;
reg [15:0] cycles;

always @(posedge clk)
  if (start) cycles <= 0;
  else if (busy) cycles <= cycles + 1;

always @(posedge clk)
  if (reset) begin
    busy <= 0;
    done <= 0;
  end else if (start) begin
    a <= x;
    b <= y;
    twos <= 0;
    busy <= 1;
    done <= 0;
  end else if (busy) begin
    if (a == 0 || b == 0) begin
      result <= (a | b) << twos;
      busy <= 0;
      done <= 1;
    end else
      case ({a[0], b[0]})
        2'b00: begin a <= a >> 1; b <= b >> 1; twos <= twos + 1; end
        2'b01: a <= a >> 1;
        2'b10: b <= b >> 1;
        2'b11:
          if (a > b) a <= a - b;
          else b <= b - a;
      endcase
  end
endmodule
