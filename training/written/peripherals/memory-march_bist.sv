// MATS+ memory self-test with a functional bypass.
module march_bist (
  input logic clk, rst_n, start, f_we,
  input logic [9:0] f_addr,
  input logic [15:0] f_wdata, q,
  output logic we, done, fail,
  output logic [9:0] addr, fail_addr,
  output logic [15:0] d
);
  typedef enum logic [2:0] {IDLE, W0, R0, W1, R1, W0D} st_t;
  st_t st;
  logic [9:0] a;
  localparam logic [15:0] BG = 16'h5555;
  wire testing = st != IDLE;
  assign addr = testing ? a : f_addr;
  assign we = testing ? st != R0 && st != R1 : f_we;
  assign d = !testing ? f_wdata : st == W1 ? ~BG : BG;
  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      st <= IDLE; a <= 0; done <= 0; fail <= 0; fail_addr <= 0;
    end else begin
      if ((st == W1 && q != BG) || (st == W0D && q != ~BG)) begin
        fail <= 1;
        if (!fail) fail_addr <= a;
      end
      case (st)
        IDLE: if (start) begin st <= W0; a <= 0; done <= 0; fail <= 0; end
        W0: begin
          a <= a + 1;
          if (&a) st <= R0;
        end
        R0: st <= W1;
        W1: if (&a) st <= R1;
            else begin a <= a + 1; st <= R0; end
        R1: st <= W0D;
        default: if (a == 0) begin st <= IDLE; done <= 1; end
            else begin a <= a - 1; st <= R1; end
      endcase
    end
endmodule
