// Captures one RGB565 frame from a camera, after skipping the first ten.
module camera(
  input pclk, rst, vsync, href, shoot,
  input [7:0] d,
  output reg [15:0] pixel,
  output reg [16:0] addr,
  output reg we, done
);
reg [3:0] skipped;
reg vs, half, armed, taking;
always @(posedge pclk) begin
  vs <= vsync;
  half <= href && !half;
  if (href) pixel <= {pixel[7:0], d};
  we <= taking && href && half;
end
always @(posedge pclk)
  if (rst) begin
    skipped <= 0; armed <= 0; taking <= 0; done <= 0; addr <= 0;
  end else begin
    if (shoot) begin
      armed <= 1;
      done <= 0;
    end
    if (vs && !vsync) begin
      addr <= 0;
      if (skipped != 10)
        skipped <= skipped + 1;
      else if (armed) begin
        taking <= 1;
        armed <= 0;
      end
    end else if (we) begin
      addr <= addr + 1;
      if (addr == 76799) begin
        taking <= 0;
        done <= 1;
      end
    end
  end
endmodule
