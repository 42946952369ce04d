// SPI OLED driver: reset pulse, set-up commands, then the frame buffer for ever.
module oled(
  input clk,
  input [7:0] pixels,
  output reg [9:0] addr = 0,
  output reg res_n = 0, dc = 0,
  output sck, mosi, cs_n
);
reg [17:0] boot = 0;
reg [2:0] step = 0;
reg [5:0] t = 0;
reg [7:0] sh = 8'hE3, cmd;
assign cs_n = !boot[17];
assign sck = t[2];
assign mosi = sh[7];
always @*
  case (step)
    0: cmd = 8'hAE;
    1: cmd = 8'h8D;
    2: cmd = 8'h14;
    3: cmd = 8'h20;
    4: cmd = 8'h00;
    default: cmd = 8'hAF;
  endcase
always @(posedge clk)
  if (!boot[17]) begin
    boot <= boot + 1;
    if (boot == 1000) res_n <= 1;
  end else begin
    t <= t + 1;
    if (t == 63) begin
      if (step != 6) begin
        sh <= cmd;
        step <= step + 1;
      end else begin
        sh <= pixels;
        dc <= 1;
        addr <= addr + 1;
      end
    end else if (t[2:0] == 7) sh <= sh << 1;
  end
endmodule
