// Decodes standard USB control requests.
module usb_setup (
  input logic clk, bus_reset, setup, valid, status_done,
  input logic [7:0] data,
  output logic [6:0] address, rom_at, length,
  output logic configured, stall, reply
);
  logic [63:0] req;
  logic [3:0] n;
  logic [6:0] pending;
  always_ff @(posedge clk) begin
    reply <= 0;
    if (bus_reset) begin
      address <= 0; pending <= 0; configured <= 0; stall <= 0; n <= 9;
    end else if (setup) begin
      n <= 0;
      stall <= 0;
    end else if (valid && n < 8) begin
      req <= {data, req[63:8]};
      n <= n + 1;
    end else if (n == 8) begin
      n <= 9;
      reply <= 1;
      length <= 0;
      case (req[15:0])
        16'h0500: pending <= req[22:16];
        16'h0900: configured <= req[23:16] == 1;
        16'h0680:
          if (req[31:24] == 1) begin
            rom_at <= 0;
            length <= req[63:48] < 18 ? req[54:48] : 18;
          end else if (req[31:24] == 2) begin
            rom_at <= 18;
            length <= req[63:48] < 32 ? req[54:48] : 32;
          end else stall <= 1;
        default: stall <= 1;
      endcase
    end else if (status_done)
      address <= pending;
  end
endmodule
