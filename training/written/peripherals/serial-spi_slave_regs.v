// SPI slave with a command byte and three registers.
module spi_regs(
  input clk, rst_n, sck, cs_n, mosi,
  input [7:0] status,
  output miso,
  output reg [7:0] ctrl, gain
);
reg [2:0] sck_r;
reg [1:0] cs_r, d_r;
reg [4:0] n;
reg [15:0] in;
reg [7:0] out;
assign miso = cs_n ? 1'bz : out[7];
always @(posedge clk) begin
  sck_r <= {sck_r[1:0], sck};
  cs_r <= {cs_r[0], cs_n};
  d_r <= {d_r[0], mosi};
  if (cs_r[1]) n <= 0;
  else if (sck_r[2:1] == 2'b01) begin
    in <= {in[14:0], d_r[1]};
    n <= n + 1;
  end else if (sck_r[2:1] == 2'b10) begin
    if (n == 8)
      case (in[6:0])
        7'h0F: out <= 8'h33;
        7'h20: out <= ctrl;
        7'h21: out <= gain;
        default: out <= status;
      endcase
    else out <= out << 1;
  end
end
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    ctrl <= 0;
    gain <= 8'h80;
  end else if (n == 16) begin
    if (in[15:8] == 8'hA0) ctrl <= in[7:0];
    if (in[15:8] == 8'hA1) gain <= in[7:0];
  end
endmodule
