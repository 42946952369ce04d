// Counts a bus's transfers, stalls and worst latency.
module perf_counters (
  input logic clk, rst_n, valid, ready, write, freeze, clear,
  input logic [2:0] sel,
  output logic [31:0] rdata,
  output logic wrapped
);
  logic [31:0] count [4];
  logic [11:0] waiting, worst;
  wire [3:0] events = {valid && !ready, valid && ready && write, valid && ready && !write, 1'b1};

  always_ff @(posedge clk) begin
    if (!rst_n || clear) begin
      for (int i = 0; i < 4; i++) count[i] <= '0;
      wrapped <= 1'b0;
    end else if (!freeze) begin
      for (int i = 0; i < 4; i++)
        if (events[i]) count[i] <= count[i] + 1;
      if (count[0] == 32'hffff_ffff) wrapped <= 1'b1;
    end
  end

  always_ff @(posedge clk) begin
    if (!rst_n || clear) begin
      waiting <= '0;
      worst <= '0;
    end else begin
      if (!events[3]) waiting <= '0;
      else if (waiting != '1) waiting <= waiting + 1;
      if (waiting > worst) worst <= waiting;
    end
  end

  always_comb begin
    case (sel)
      3'd4: rdata = 32'(worst);
      3'd7: rdata = 32'h5045_5246;
      default: rdata = count[sel[1:0]];
    endcase
  end
endmodule
