// 1-Wire master on a 1 MHz clock: reset pulse and byte exchange.
module onewire(
  input clk, rst, do_reset, do_byte, dq_in,
  input [7:0] tx,
  output reg dq_low, present,
  output reg [7:0] data,
  output busy
);
reg [1:0] mode;
reg [9:0] us;
reg [2:0] n;
reg got;
assign busy = mode != 0;
always @(posedge clk or posedge rst)
  if (rst) begin
    mode <= 0; us <= 0; n <= 0; got <= 0;
    dq_low <= 0; present <= 0; data <= 0;
  end else case (mode)
    1: begin
      us <= us + 1;
      dq_low <= us < 480;
      if (us == 550) present <= !dq_in;
      if (us == 960) mode <= 0;
    end
    2: begin
      us <= us + 1;
      dq_low <= us < (data[0] ? 6 : 60);
      if (us == 13) got <= dq_in;
      if (us == 70) begin
        us <= 0;
        data <= {got, data[7:1]};
        n <= n + 1;
        if (n == 7) mode <= 0;
      end
    end
    default: begin
      us <= 0;
      if (do_reset) mode <= 1;
      else if (do_byte) begin data <= tx; mode <= 2; end
    end
  endcase
endmodule
