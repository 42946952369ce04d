// Prints a word in hexadecimal on a serial line.
module byte_tx(input clk, rst, we, input [7:0] d, output busy, output reg tx);
  reg [8:0] sh;
  reg [3:0] n;
  reg [16:0] acc;
  assign busy = n != 0;
  always @(posedge clk)
    if (rst) begin
      n <= 0; tx <= 1; acc <= 0;
    end else begin
      acc <= acc[15:0] + 302;
      if (we && !busy) begin
        sh <= {d, 1'b0};
        n <= 10;
      end else if (acc[16] && busy) begin
        {sh, tx} <= {1'b1, sh};
        n <= n - 1;
      end
    end
endmodule

module hex_printer(input clk, rst, print, input [31:0] value, output tx);
  reg [31:0] v;
  reg [3:0] left;
  reg [7:0] ch;
  wire busy;
  byte_tx u(clk, rst, left != 0, ch, busy, tx);
  always @*
    if (left == 2) ch = 13;
    else if (left == 1) ch = 10;
    else if (v[31:28] < 10) ch = "0" + v[31:28];
    else ch = "A" - 10 + v[31:28];
  always @(posedge clk)
    if (rst) left <= 0;
    else if (left == 0) begin
      v <= value;
      if (print) left <= 10;
    end else if (!busy) begin
      v <= v << 4;
      left <= left - 1;
    end
endmodule
