// Go-back-N sender with an exponential time-out.
module retransmit (
  input logic clk, rst_n, push, link_ready, ack, nak,
  input logic [15:0] data,
  input logic [3:0] ack_seq,
  output logic full, send, link_down,
  output logic [3:0] seq,
  output logic [15:0] out
);
  logic [15:0] window [8];
  logic [3:0] head, base, base_next, seq_next;
  logic [13:0] timer;
  logic [2:0] retries;
  logic expired, progress, rewind;
  assign full = 4'(head - base) == 8;
  assign send = seq != head && !link_down;
  assign out = window[seq[2:0]];
  assign expired = timer == 14'd300 << retries;

  always_comb begin
    base_next = base;
    seq_next = seq;
    progress = 0;
    rewind = 0;
    if (send && link_ready) seq_next = seq + 1;
    if ((ack || nak) && 4'(ack_seq - base) <= 4'(seq - base)) begin
      base_next = ack_seq;
      progress = ack_seq != base;
    end
    if (nak || expired) begin
      rewind = 1;
      seq_next = base_next;
    end
  end

  always_ff @(posedge clk) begin
    if (push && !full) window[head[2:0]] <= data;
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      head <= 0;
      base <= 0;
      seq <= 0;
    end else begin
      base <= base_next;
      seq <= seq_next;
      if (push && !full) head <= head + 1;
    end
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      timer <= 0;
      retries <= 0;
      link_down <= 0;
    end else begin
      if (progress || rewind || base == seq) timer <= 0;
      else timer <= timer + 1;
      if (progress) begin
        retries <= 0;
      end else if (rewind) begin
        if (retries == 5) link_down <= 1;
        else retries <= retries + 1;
      end
    end
  end
endmodule
