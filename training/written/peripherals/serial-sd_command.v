// Sends an SD command in SPI mode after the wake-up clocks, and waits for R1.
module sd_command(
  input clk, rst, send, miso,
  input [5:0] index,
  input [31:0] arg,
  output reg cs_n, timeout,
  output mosi, sck, idle,
  output reg [7:0] r1
);
reg [5:0] div;
reg [6:0] n;
reg [1:0] st;
reg [47:0] sh;
assign idle = st == 1;
assign sck = div[5];
assign mosi = sh[47];
always @(posedge clk)
  if (rst) begin
    div <= 0; n <= 0; st <= 0; cs_n <= 1; timeout <= 0;
    sh <= {48{1'b1}};
  end else if (idle) begin
    if (send) begin
      sh <= {2'b01, index, arg, index == 8 ? 8'h87 : 8'h95};
      cs_n <= 0; timeout <= 0; n <= 0; st <= 2;
      r1 <= 8'hff;
    end
  end else begin
    div <= div + 1;
    if (div == 31 && st == 3) r1 <= {r1[6:0], miso};
    if (div == 63) begin
      n <= n + 1;
      sh <= {sh[46:0], 1'b1};
      if (st == 0 && n == 79) st <= 1;
      if (st == 2 && n == 47) st <= 3;
      if (st == 3 && (!r1[7] || n == 127)) begin
        timeout <= r1[7];
        st <= 1;
      end
    end
  end
endmodule
