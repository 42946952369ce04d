// NEC infrared decoder on a 1 MHz clock.
module nec_ir #(parameter ADDRESS = 8'h04) (
  input clk, rst_n, ir_n,
  output reg [7:0] command,
  output reg valid, again
);
reg [2:0] s;
reg [13:0] t;
reg [31:0] sh;
reg [5:0] n;
reg receiving;
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    s <= 7; t <= 0; sh <= 0; n <= 0;
    receiving <= 0; command <= 0; valid <= 0; again <= 0;
  end else begin
    s <= {s[1:0], ir_n};
    valid <= 0;
    again <= 0;
    if (s[2:1] == 2'b10) begin
      t <= 0;
      if (t > 13000 && t < 14000) begin
        receiving <= 1;
        n <= 0;
      end else if (t > 10800 && t < 11700)
        again <= 1;
      else if (receiving) begin
        sh <= {t > 1700, sh[31:1]};
        n <= n + 1;
      end
    end else if (t == 16383)
      receiving <= 0;
    else
      t <= t + 1;
    if (n == 32) begin
      n <= 0;
      receiving <= 0;
      if (sh[7:0] == ADDRESS && sh[31:24] == ~sh[23:16]) begin
        command <= sh[23:16];
        valid <= 1;
      end
    end
  end
endmodule
