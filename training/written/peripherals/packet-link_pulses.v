// 10BASE-T link integrity and jabber protection, on a 20 MHz clock.
module link_pulses (
  input clk, rst_n, tx_en, rx_pulse, rx_packet,
  output reg pulse, link,
  output tx_allowed
);
  reg [14:0] prescale;
  reg ms;
  reg [3:0] tx_ms;
  reg [6:0] rx_ms;
  reg [2:0] good;
  reg [8:0] jab_ms;
  reg jabber;
  assign tx_allowed = tx_en && link && !jabber;

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      prescale <= 0;
      ms <= 0;
    end else if (prescale == 19999) begin
      prescale <= 0;
      ms <= 1;
    end else begin
      prescale <= prescale + 1;
      ms <= 0;
    end
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      tx_ms <= 0;
      pulse <= 0;
    end else begin
      pulse <= tx_ms == 15 && prescale[14:1] == 5;
      if (tx_en) tx_ms <= 0;
      else if (ms) tx_ms <= tx_ms + 1;
    end
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      rx_ms <= 0;
      good <= 0;
      link <= 0;
    end else if (rx_packet) begin
      rx_ms <= 0;
      link <= 1;
    end else if (rx_pulse) begin
      rx_ms <= 0;
      if (rx_ms < 4) good <= 0;
      else if (good == 4) link <= 1;
      else good <= good + 1;
    end else if (rx_ms == 100) begin
      link <= 0;
      good <= 0;
    end else if (ms) begin
      rx_ms <= rx_ms + 1;
    end
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      jab_ms <= 0;
      jabber <= 0;
    end else if (tx_en == jabber) begin
      jab_ms <= 0;
    end else if (jab_ms == (jabber ? 500 : 26)) begin
      jabber <= !jabber;
      jab_ms <= 0;
    end else if (ms) begin
      jab_ms <= jab_ms + 1;
    end
  end
endmodule
