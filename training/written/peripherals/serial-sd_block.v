// Receives a 512-byte block on four SD data lines.
module sd_crc16 (
  input clk, clear, en, d,
  output zero
);
  reg [15:0] r;
  assign zero = r == 0;

  always @(posedge clk) begin
    if (clear) r <= 0;
    else if (en) r <= {r[14:0], 1'b0} ^ ((r[15] ^ d) ? 16'h1021 : 16'h0);
  end
endmodule

module sd_block (
  input clk, rst, start,
  input [3:0] dat,
  output reg [7:0] data,
  output reg valid, done, crc_error, timed_out
);
  localparam IDLE = 3'd0, HUNT = 3'd1, BODY = 3'd2, CRC = 3'd3, STOP = 3'd4;
  reg [2:0] state, state_next;
  reg [19:0] n;
  reg n_clr;
  wire [3:0] ok;
  wire checking = state == BODY || state == CRC;
  sd_crc16 lane0 (clk, start, checking, dat[0], ok[0]);
  sd_crc16 lane1 (clk, start, checking, dat[1], ok[1]);
  sd_crc16 lane2 (clk, start, checking, dat[2], ok[2]);
  sd_crc16 lane3 (clk, start, checking, dat[3], ok[3]);

  always @(*) begin
    state_next = state;
    n_clr = 0;
    case (state)
      IDLE: begin
        n_clr = 1;
        if (start) state_next = HUNT;
      end
      HUNT: if (dat == 0) begin
        n_clr = 1;
        state_next = BODY;
      end else if (&n) state_next = IDLE;
      BODY: if (n == 1023) begin
        n_clr = 1;
        state_next = CRC;
      end
      CRC: if (n == 15) state_next = STOP;
      default: state_next = IDLE;
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= IDLE;
      n <= 0;
      valid <= 0;
      done <= 0;
      crc_error <= 0;
      timed_out <= 0;
    end else begin
      state <= state_next;
      n <= n_clr ? 0 : n + 1;
      data <= {data[3:0], dat};
      valid <= state == BODY && n[0];
      done <= state == STOP;
      if (start) {crc_error, timed_out} <= 0;
      if (state == STOP && (!(&ok) || dat != 4'hf)) crc_error <= 1;
      if (state == HUNT && &n) timed_out <= 1;
    end
  end
endmodule
