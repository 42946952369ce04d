// CAN base frame receiver on sampled bits, with destuffing and CRC.
module can_rx(
  input clk, rst, sp, rx,
  input [10:0] code, mask,
  output reg [10:0] id,
  output reg [63:0] data,
  output reg accept
);
reg [3:0] idle, dlc;
reg [2:0] same;
reg [6:0] n;
reg [14:0] crc;
reg last, busy;
wire [6:0] end_data = 18 + (dlc[3] ? 64 : dlc * 8);
always @(posedge clk) begin
  accept <= 0;
  if (rst) begin
    busy <= 0;
    idle <= 0;
  end else if (busy && n == end_data + 15) begin
    accept <= crc == 0 && ((id ^ code) & mask) == 0;
    busy <= 0;
  end else if (sp) begin
    last <= rx;
    same <= rx == last ? same + 1 : 1;
    idle <= !rx ? 0 : idle + (idle != 10);
    if (!busy) begin
      busy <= !rx && idle == 10;
      {n, crc, dlc} <= 0;
    end else if (same == 5) begin
      if (rx == last) busy <= 0;
    end else begin
      n <= n + 1;
      crc <= (crc << 1) ^ (rx ^ crc[14] ? 15'h4599 : 15'h0);
      if (n < 11) id <= {id[9:0], rx};
      else if (n >= 14 && n < 18) dlc <= {dlc[2:0], rx};
      else if (n >= 18 && n < end_data) data <= {data[62:0], rx};
    end
  end
end
endmodule
