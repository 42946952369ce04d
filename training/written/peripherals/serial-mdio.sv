// Clause 22 MDIO master.
module mdio_master (
  input logic clk, rst, start, write, mdi,
  input logic [4:0] phy, regad,
  input logic [15:0] wdata,
  output logic [15:0] rdata,
  output logic mdc, mdo, mdoe, busy
);
  logic [5:0] div, pos;
  logic [31:0] frame;
  logic is_write;
  assign mdc = div[5];
  assign mdo = pos < 32 || frame[31];
  assign mdoe = busy && (is_write || pos < 46);

  always_ff @(posedge clk) begin
    if (rst || !busy) div <= '0;
    else div <= div + 1'b1;
  end

  always_ff @(posedge clk) begin
    if (rst) begin
      busy <= 1'b0;
      pos <= '0;
    end else if (!busy && start) begin
      frame <= {2'b01, !write, write, phy, regad, 2'b10, wdata};
      is_write <= write;
      busy <= 1'b1;
    end else if (div == 63) begin
      pos <= pos + 1'b1;
      if (pos[5]) frame <= frame << 1;
      if (pos == 63) busy <= 1'b0;
    end
  end

  always_ff @(posedge clk) begin
    if (div == 31 && pos >= 48)
      rdata <= {rdata[14:0], mdi};
  end
endmodule
