// One-channel memory-to-memory DMA.
module dma(
  input clk, rst, cfg_we, ack, err,
  input [1:0] cfg_a,
  input [31:0] cfg_d, rdata,
  output req, we,
  output [31:0] addr,
  output reg [31:0] wdata,
  output reg done, failed
);
reg [31:0] src, dst;
reg [15:0] len;
reg [1:0] st, inc;
assign req = st != 0;
assign we = st == 2;
assign addr = we ? dst : src;
always @(posedge clk)
  if (rst) begin
    st <= 0; done <= 0; failed <= 0; len <= 0;
  end else if (req && err) begin
    failed <= 1;
    st <= 0;
  end else case (st)
    0: if (cfg_we)
      case (cfg_a)
        0: src <= cfg_d;
        1: dst <= cfg_d;
        2: len <= cfg_d[15:0];
        3: begin
          inc <= cfg_d[2:1];
          done <= 0;
          failed <= 0;
          if (cfg_d[0] && len != 0) st <= 1;
        end
      endcase
    1: if (ack) begin wdata <= rdata; st <= 2; end
    default: if (ack) begin
      if (inc[0]) src <= src + 4;
      if (inc[1]) dst <= dst + 4;
      len <= len - 1;
      done <= len == 1;
      st <= len != 1;
    end
  endcase
endmodule
