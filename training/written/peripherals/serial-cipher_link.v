// Enciphers a word with a running key and sends it on a clocked serial line.
module cipher_link(clk, rst, set_key, send, word, ser_clk, ser_dat, frame, led);
input clk, rst, set_key, send;
input [31:0] word;
output ser_clk, ser_dat, frame, led;
reg [31:0] key, pad, out;
reg [6:0] phase;
reg [23:0] blink;
reg frame;
wire [31:0] next_pad = ({pad[18:0], pad[31:19]} + key) ^ (pad >> 7);
assign ser_clk = frame & phase[1];
assign ser_dat = frame ? out[31] : 1'b1;
assign led = blink[23];
always @(posedge clk) blink <= rst ? 0 : blink + 1;
always @(posedge clk)
  if (rst) begin
    frame <= 0;
    phase <= 0;
  end else if (frame) begin
    phase <= phase + 1;
    if (phase[1:0] == 3) out <= out << 1;
    if (phase == 127) frame <= 0;
  end else if (set_key) begin
    key <= word;
    pad <= ~word;
  end else if (send) begin
    out <= word ^ next_pad;
    pad <= next_pad;
    frame <= 1;
  end
endmodule
