// Windowed watchdog, fed with a two-word sequence.
module watchdog (
  input logic clk, rst_n, we,
  input logic [1:0] addr,
  input logic [31:0] wdata,
  output logic irq, sys_reset
);
  logic [31:0] count, reload, window;
  logic enable, half_fed;
  wire feed_wr = we && addr == 3;
  wire feed = feed_wr && half_fed && wdata[15:0] == 16'hAAAA;

  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      reload <= 32'h00ff_ffff;
      window <= '1;
      enable <= 0;
      half_fed <= 0;
    end else begin
      if (we && !enable)
        case (addr)
          0: enable <= wdata[0];
          1: reload <= wdata;
          2: window <= wdata;
          default: ;
        endcase
      if (feed_wr) half_fed <= wdata[15:0] == 16'h5555;
    end

  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      count <= '1;
      sys_reset <= 0;
    end else if (!enable) count <= reload;
    else if (feed) begin
      count <= reload;
      if (count > window) sys_reset <= 1;
    end else if (count == 0) sys_reset <= 1;
    else count <= count - 1;
  assign irq = enable && count < 256;
endmodule
