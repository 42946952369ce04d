// UART of a sender and a listener module, each with its own next-state block.
module sender(clk, rst, send, d, txd, free);
input clk, rst, send;
input [7:0] d;
output txd, free;
reg [9:0] frame;
reg [7:0] t;
reg active, active_n;
assign txd = frame[0];
assign free = !active;
always @(active or send or t)
  if (active) active_n = t != 8'd159;
  else active_n = send;
always @(posedge clk or posedge rst)
  if (rst) begin
    active <= 0; t <= 0; frame <= 10'h3ff;
  end else begin
    active <= active_n;
    t <= active ? t + 1 : 0;
    if (!active && send) frame <= {1'b1, d, 1'b0};
    else if (t[3:0] == 4'hf) frame <= {1'b1, frame[9:1]};
  end
endmodule

module listener(clk, rst, rxd, q, got);
input clk, rst, rxd;
output [7:0] q;
output got;
reg [7:0] q, u;
reg s, on, on_n, got;
always @(on or s or u)
  if (on) on_n = u != 8'd151;
  else on_n = !s;
always @(posedge clk or posedge rst)
  if (rst) begin
    s <= 1; on <= 0; u <= 0; q <= 0; got <= 0;
  end else begin
    s <= rxd;
    on <= on_n;
    u <= on ? u + 1 : 0;
    if (u[3:0] == 4'd7 && on_n) q <= {s, q[7:1]};
    got <= on && !on_n && s;
  end
endmodule

module two_part_uart(clk, rst, tx_go, tx_byte, tx_pin, tx_free, rx_pin, rx_byte, rx_got);
input clk, rst, tx_go, rx_pin;
input [7:0] tx_byte;
output tx_pin, tx_free, rx_got;
output [7:0] rx_byte;
wire [7:0] heard;
wire wire_out, done;
assign rx_byte = heard;
assign tx_pin = wire_out;
assign rx_got = done;
sender u_tx(clk, rst, tx_go, tx_byte, wire_out, tx_free);
listener u_rx(clk, rst, rx_pin, heard, done);
endmodule
