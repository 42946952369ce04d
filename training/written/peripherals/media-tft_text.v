// 480x272 LCD timing with text addresses and a blinking cursor.
module tft_text(
  input clk, rst_n,
  input [10:0] cursor,
  input [7:0] glyph,
  output [10:0] char_addr,
  output [3:0] glyph_row,
  output reg de, hs, vs, dot, backlight
);
reg [9:0] h;
reg [8:0] v;
reg [5:0] frames;
wire eol = h == 524;
wire eof = eol && v == 285;
assign char_addr = {v[8:4], h[8:3]};
assign glyph_row = v[3:0];

always @(posedge clk or negedge rst_n)
  if (!rst_n) h <= 0;
  else h <= eol ? 0 : h + 1;

always @(posedge clk or negedge rst_n)
  if (!rst_n) v <= 0;
  else if (eof) v <= 0;
  else if (eol) v <= v + 1;

always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    frames <= 0;
    backlight <= 0;
  end else if (eof) begin
    frames <= frames + 1;
    if (frames == 10) backlight <= 1;
  end

always @(posedge clk) begin
  de <= h < 480 && v < 272;
  hs <= h < 482 || h >= 523;
  vs <= v < 274 || v >= 284;
  dot <= glyph[~h[2:0]] ^ (char_addr == cursor && frames[5]);
end
endmodule
