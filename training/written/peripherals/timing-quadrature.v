// Quadrature decoder with index homing and speed.
module quadrature(
  input clk, rst, a, b, z, home,
  output reg [31:0] position,
  output reg [15:0] speed,
  output reg homed, glitch
);
reg [2:0] ar, br, zr;
reg [15:0] window, steps;
wire da = ar[2] ^ ar[1];
wire db = br[2] ^ br[1];
wire up = ar[1] ^ br[2];
always @(posedge clk) begin
  ar <= {ar[1:0], a};
  br <= {br[1:0], b};
  zr <= {zr[1:0], z};
end
always @(posedge clk)
  if (rst || home) begin
    homed <= 0;
    glitch <= 0;
    position <= 0;
  end else if (!homed && zr[2]) begin
    homed <= 1;
    position <= 0;
  end else if (da && db)
    glitch <= 1;
  else if (da || db)
    position <= up ? position + 1 : position - 1;
always @(posedge clk)
  if (rst) begin
    window <= 0; steps <= 0; speed <= 0;
  end else if (window == 49999) begin
    window <= 0;
    speed <= steps;
    steps <= 0;
  end else begin
    window <= window + 1;
    if (da ^ db) steps <= steps + 1;
  end
endmodule
