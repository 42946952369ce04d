// Marks the payload of IPv4 UDP packets for one address and port.
module udp_filter #(parameter logic [15:0] PORT = 5000) (
  input logic clk, rst, tvalid, tlast,
  input logic [7:0] tdata,
  input logic [31:0] my_ip,
  output logic m_valid, m_last,
  output logic [7:0] m_data,
  output logic [31:0] src_ip, dropped
);
  logic [5:0] pos;
  logic [23:0] past;
  logic drop;
  wire [31:0] word = {past, tdata};
  always_ff @(posedge clk) begin
    m_data <= tdata;
    m_last <= tlast;
    m_valid <= tvalid && pos == 42 && !drop;
    if (tvalid) begin
      past <= word[23:0];
      if (pos != 42) pos <= pos + 1;
      case (pos)
        13: if (word[15:0] != 16'h0800) drop <= 1;
        14: if (tdata != 8'h45) drop <= 1;
        23: if (tdata != 17) drop <= 1;
        29: src_ip <= word;
        33: if (word != my_ip) drop <= 1;
        37: if (word[15:0] != PORT) drop <= 1;
        default: ;
      endcase
      if (tlast) begin
        pos <= 0;
        drop <= 0;
        if (drop) dropped <= dropped + 1;
      end
    end
    if (rst) begin
      pos <= 0; drop <= 0; dropped <= 0; m_valid <= 0;
    end
  end
endmodule
