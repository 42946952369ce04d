// MII transmitter with padding, frame check sequence and inter-frame gap.
module mii_tx (
  input clk, rst, valid, last,
  input [3:0] nibble,
  output reg ready, tx_en, tx_er,
  output reg [3:0] txd
);
  localparam IDLE = 3'd0, PREAMBLE = 3'd1, DATA = 3'd2, PAD = 3'd3, FCS = 3'd4, GAP = 3'd5;
  reg [2:0] state, state_next;
  reg [11:0] n;
  reg [31:0] crc, crc_next;
  reg [3:0] d;
  reg n_clr, crc_en;
  integer i;

  always @(*) begin
    state_next = state;
    n_clr = 0;
    crc_en = 0;
    ready = 0;
    d = 0;
    case (state)
      IDLE: begin
        n_clr = 1;
        if (valid) state_next = PREAMBLE;
      end
      PREAMBLE: begin
        d = n == 15 ? 4'hd : 4'h5;
        if (n == 15) begin
          n_clr = 1;
          state_next = DATA;
        end
      end
      DATA: begin
        ready = 1;
        crc_en = 1;
        d = nibble;
        if (last || !valid) begin
          n_clr = n >= 119;
          state_next = n_clr ? FCS : PAD;
        end
      end
      PAD: begin
        crc_en = 1;
        if (n == 119) begin
          n_clr = 1;
          state_next = FCS;
        end
      end
      FCS: begin
        d = ~crc[3:0];
        if (n == 7) begin
          n_clr = 1;
          state_next = GAP;
        end
      end
      default: if (n == 23) state_next = IDLE;
    endcase
  end

  always @(*) begin
    crc_next = crc;
    for (i = 0; i < 4; i = i + 1) crc_next = (crc_next >> 1) ^ ((crc_next[0] ^ d[i]) ? 32'hedb88320 : 32'h0);
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= IDLE;
      n <= 0;
      tx_en <= 0;
      tx_er <= 0;
      txd <= 0;
    end else begin
      state <= state_next;
      n <= n_clr ? 0 : n + 1;
      txd <= d;
      tx_en <= state != IDLE && state != GAP;
      tx_er <= state == DATA && !valid;
      if (state == IDLE) crc <= ~32'd0;
      else if (crc_en) crc <= crc_next;
      else if (state == FCS) crc <= crc >> 4;
    end
  end
endmodule
