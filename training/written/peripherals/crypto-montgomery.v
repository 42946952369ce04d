// Bit-serial Montgomery multiplier.
module montgomery #(parameter N = 64) (
  input clk, rst_n, start,
  input [N-1:0] a, b, m,
  output reg [N-1:0] p,
  output reg done
);
localparam IDLE = 2'd0, LOOP = 2'd1, FIX = 2'd2;
reg [1:0] state;
reg [N-1:0] x;
reg [N+1:0] s;
reg [7:0] i;
wire [N+1:0] u = x[0] ? s + b : s;
wire [N+1:0] v = u[0] ? u + m : u;
always @(posedge clk or negedge rst_n) begin
  if (!rst_n) begin
    state <= IDLE; x <= 0; s <= 0; i <= 0; p <= 0; done <= 0;
  end else begin
    case (state)
      IDLE: if (start) begin
        x <= a;
        s <= 0;
        i <= 0;
        done <= 0;
        state <= LOOP;
      end
      LOOP: begin
        s <= v >> 1;
        x <= x >> 1;
        i <= i + 1;
        if (i == N - 1) state <= FIX;
      end
      default: begin
        p <= s >= m ? s - m : s;
        done <= 1;
        state <= IDLE;
      end
    endcase
  end
end
endmodule
