// Wishbone address decoder with a bus timeout and fault capture.
module wb_decoder(
  input clk, rst, stb, clear,
  input [31:0] adr, rom_d, ram_d, io_d,
  input [2:0] s_ack,
  output reg [2:0] s_stb,
  output reg [31:0] dat, bad_adr,
  output ack,
  output reg err, fault
);
reg [7:0] timer;
assign ack = |(s_ack & s_stb);
always @* begin
  s_stb = 0;
  dat = 0;
  if (adr[31:16] == 16'h0000) begin
    s_stb[0] = stb;
    dat = rom_d;
  end else if (adr[31:24] == 8'h20) begin
    s_stb[1] = stb;
    dat = ram_d;
  end else if (adr[31:12] == 20'h80001) begin
    s_stb[2] = stb;
    dat = io_d;
  end
end
always @(posedge clk) begin
  if (rst || !stb || ack || err) timer <= 0;
  else timer <= timer + 1;
  err <= !rst && stb && !err && (s_stb == 0 || timer == 8'hff);
end
always @(posedge clk)
  if (rst || clear) begin
    fault <= 0;
    bad_adr <= 0;
  end else if (err && !fault) begin
    fault <= 1;
    bad_adr <= adr;
  end
endmodule
