// CAN fault confinement: error counters, passive state and bus-off recovery.
module can_errors (
  input logic clk, rst, sample, rx,
  input logic tx_err, rx_err, tx_ok, rx_ok,
  output logic [8:0] tec,
  output logic [7:0] rec,
  output logic warning, passive, bus_off
);
  logic [3:0] recessive;
  logic [7:0] runs;
  wire recovered = runs == 128;
  assign warning = tec >= 96 || rec >= 96;
  assign passive = tec > 127 || rec > 127;
  assign bus_off = tec[8];

  always_ff @(posedge clk)
    if (rst || recovered) begin
      tec <= 0;
      rec <= 0;
    end else if (!bus_off) begin
      if (tx_err) tec <= tec + 8;
      else if (tx_ok && tec != 0) tec <= tec - 1;
      if (rx_err && rec != 255) rec <= rec + 1;
      else if (rx_ok && rec > 127) rec <= 120;
      else if (rx_ok && rec != 0) rec <= rec - 1;
    end

  always_ff @(posedge clk)
    if (rst || !bus_off) begin
      recessive <= 0;
      runs <= 0;
    end else if (sample) begin
      if (!rx)
        recessive <= 0;
      else if (recessive == 10) begin
        recessive <= 0;
        runs <= runs + 1;
      end else
        recessive <= recessive + 1;
    end
endmodule
