// Character LCD driver with power-up wait and initialisation.
module hd44780(input clk, rst_n, wr, is_data, input [7:0] ch,
  output ready, output reg rs, e, output reg [7:0] db);
reg [19:0] t;
reg [2:0] step;
reg [1:0] st;
reg [7:0] init;
assign ready = st == 1 && step == 5;
always @*
  case (step)
    0, 1: init = 8'h38;
    2: init = 8'h0C;
    3: init = 8'h01;
    default: init = 8'h06;
  endcase
wire slow = !rs && (db < 4 || step < 2);
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    t <= 0; step <= 0; st <= 0; rs <= 0; e <= 0; db <= 0;
  end else begin
    t <= t + 1;
    case (st)
      0: if (t == 750000) st <= 1;
      1: begin
        t <= 0;
        if (step != 5) begin
          db <= init;
          step <= step + 1;
          st <= 2;
        end else if (wr) begin
          db <= ch;
          rs <= is_data;
          st <= 2;
        end
      end
      2: begin
        e <= t >= 4 && t < 30;
        if (t == 30) st <= 3;
      end
      3: if (t == (slow ? 210000 : 2500)) st <= 1;
    endcase
  end
endmodule
