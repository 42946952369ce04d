// Frames a byte stream with a sync word, sequence number and CRC-16.
module framer(
  input clk, rst_n, s_valid, s_last, m_ready,
  input [7:0] s_data,
  output s_ready, m_valid,
  output reg [7:0] m_data
);
reg [2:0] st;
reg [7:0] seq;
reg [15:0] crc;
wire [7:0] x0 = crc[15:8] ^ m_data;
wire [15:0] x = x0 ^ (x0 >> 4);
assign s_ready = st == 3 && m_ready;
assign m_valid = s_valid || st > 3;
always @*
  case (st)
    0: m_data = 8'hEB;
    1: m_data = 8'h90;
    2: m_data = seq;
    3: m_data = s_data;
    4: m_data = crc[15:8];
    default: m_data = crc[7:0];
  endcase
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    st <= 0;
    seq <= 0;
    crc <= 16'hffff;
  end else if (m_valid && m_ready) begin
    if (st == 2 || st == 3)
      crc <= (crc << 8) ^ (x << 12) ^ (x << 5) ^ x;
    if (st == 5) begin
      st <= 0;
      seq <= seq + 1;
      crc <= 16'hffff;
    end else if (st != 3 || s_last)
      st <= st + 1;
  end
endmodule
