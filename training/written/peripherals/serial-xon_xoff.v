// Software flow control between a UART and its receive queue.
module xon_xoff (
  input clk, rst_n, rx_valid, pop, tx_req, tx_idle,
  input [7:0] rx_byte, tx_byte,
  output [7:0] head,
  output empty,
  output reg tx_start, tx_ack,
  output reg [7:0] tx_data
);
  localparam XON = 8'h11, XOFF = 8'h13;
  reg [7:0] queue [0:31];
  reg [5:0] wp, rp;
  reg paused, peer_paused;
  wire [5:0] level = wp - rp;
  wire control = rx_byte == XON || rx_byte == XOFF;
  assign empty = level == 0;
  assign head = queue[rp[4:0]];

  always @(posedge clk) begin
    if (rx_valid && !control && !level[5]) queue[wp[4:0]] <= rx_byte;
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      wp <= 0;
      rp <= 0;
      paused <= 0;
    end else begin
      if (rx_valid) begin
        if (rx_byte == XOFF) begin
          paused <= 1;
        end else if (rx_byte == XON) begin
          paused <= 0;
        end else if (!level[5]) begin
          wp <= wp + 1;
        end
      end
      if (pop && !empty) rp <= rp + 1;
    end
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      peer_paused <= 0;
      tx_start <= 0;
      tx_ack <= 0;
      tx_data <= 0;
    end else begin
      tx_start <= 0;
      tx_ack <= 0;
      if (tx_idle && !tx_start) begin
        if (level >= 24 && !peer_paused) begin
          tx_data <= XOFF;
          tx_start <= 1;
          peer_paused <= 1;
        end else if (level <= 8 && peer_paused) begin
          tx_data <= XON;
          tx_start <= 1;
          peer_paused <= 0;
        end else if (tx_req && !paused) begin
          tx_data <= tx_byte;
          tx_start <= 1;
          tx_ack <= 1;
        end
      end
    end
  end
endmodule
