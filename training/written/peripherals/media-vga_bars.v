// 640x480 VGA timing with colour bars and a border.
module vga_bars(
  input clk25,
  input rst,
  output reg hsync, vsync,
  output reg [2:0] rgb
);
reg [9:0] x, y;
reg [7:0] frame;
wire visible = x < 640 && y < 480;
wire border = x == 0 || x == 639 || y == 0 || y == 479;
wire [9:0] scroll = x + frame;

always @(posedge clk25)
  if (rst) begin
    x <= 0;
    y <= 0;
    frame <= 0;
  end else if (x == 799) begin
    x <= 0;
    if (y == 524) begin
      y <= 0;
      frame <= frame + 1;
    end else
      y <= y + 1;
  end else
    x <= x + 1;

always @(posedge clk25) begin
  if (x == 655) hsync <= 0;
  else if (x == 751 || rst) hsync <= 1;
  vsync <= !(y == 490 || y == 491);
  if (!visible)
    rgb <= 0;
  else if (border)
    rgb <= 7;
  else
    rgb <= scroll[8:6];
end
endmodule
