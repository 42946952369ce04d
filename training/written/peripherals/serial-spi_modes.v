// SPI master with all four modes, 1 to 32 bits, on a register bus.
module spi_modes (
  input clk, rst, we, miso,
  input [1:0] addr,
  input [31:0] wdata,
  output reg [31:0] rdata,
  output reg sck, mosi, irq,
  output [3:0] ss_n
);
  reg [31:0] shift;
  reg [15:0] divider, count;
  reg [4:0] length;
  reg [6:0] edges;
  reg [3:0] select;
  reg cpol, cpha, busy, collision;
  wire tick = busy && count == 0;
  wire sample = edges[0] == cpha;
  assign ss_n = ~(select & {4{busy}});

  always @(*) begin
    case (addr)
      0: rdata = shift;
      1: rdata = {21'd0, select, cpol, cpha, length};
      2: rdata = divider;
      default: rdata = {collision, irq, busy};
    endcase
  end

  always @(posedge clk or posedge rst) begin
    if (rst) begin
      divider <= 7;
      length <= 7;
      select <= 0;
      cpol <= 0;
      cpha <= 0;
    end else if (we && !busy) begin
      if (addr == 1) {select, cpol, cpha, length} <= wdata[10:0];
      if (addr == 2) divider <= wdata[15:0];
    end
  end

  always @(posedge clk or posedge rst) begin
    if (rst) begin
      shift <= 0;
      count <= 0;
      edges <= 0;
      busy <= 0;
      collision <= 0;
      sck <= 0;
      mosi <= 0;
      irq <= 0;
    end else begin
      count <= (!busy || tick) ? divider : count - 1;
      if (!busy) sck <= cpol;
      if (we && addr == 3) {collision, irq} <= {collision, irq} & ~wdata[2:1];
      if (we && addr == 0) begin
        if (busy) collision <= 1;
        else begin
          shift <= wdata;
          busy <= 1;
          edges <= 0;
          mosi <= wdata[length];
        end
      end
      if (tick) begin
        sck <= ~sck;
        edges <= edges + 1;
        if (sample) shift <= {shift[30:0], miso};
        else mosi <= shift[length];
        if (edges == {length, 1'b1}) begin
          busy <= 0;
          irq <= 1;
        end
      end
    end
  end
endmodule
