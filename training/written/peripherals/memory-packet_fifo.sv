// Store-and-forward FIFO that drops bad or oversized frames.
module packet_fifo (
  input logic clk, rst, s_valid, s_last, s_bad, m_ready,
  input logic [7:0] s_data,
  output logic m_valid, m_last,
  output logic [7:0] m_data,
  output logic [15:0] drops
);
  logic [8:0] mem [512];
  logic [9:0] wr, commit, rd;
  logic dropping;
  wire full = wr == (rd ^ 10'h200);

  always_ff @(posedge clk)
    if (rst) begin
      wr <= 0; commit <= 0; dropping <= 0; drops <= 0;
    end else if (s_valid) begin
      if (full || dropping || (s_last && s_bad)) begin
        wr <= commit;
        dropping <= !s_last;
        if (s_last) drops <= drops + 1;
      end else begin
        mem[wr[8:0]] <= {s_last, s_data};
        wr <= wr + 1;
        if (s_last) commit <= wr + 1;
      end
    end

  always_ff @(posedge clk)
    if (rst) begin
      rd <= 0;
      m_valid <= 0;
    end else if (!m_valid || m_ready) begin
      m_valid <= rd != commit;
      if (rd != commit) begin
        {m_last, m_data} <= mem[rd[8:0]];
        rd <= rd + 1;
      end
    end
endmodule
