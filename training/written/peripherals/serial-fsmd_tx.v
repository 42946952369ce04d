// UART transmitter with a register block and a next-state block.
module fsmd_tx(clk, reset, tx_start, s_tick, din, tx_done, tx);
input clk, reset, tx_start, s_tick;
input [7:0] din;
output tx_done, tx;
parameter idle = 2'b00, start = 2'b01, data = 2'b10, stop = 2'b11;
reg [1:0] st, st_nx;
reg [3:0] os, os_nx;
reg [2:0] nb, nb_nx;
reg [7:0] sr, sr_nx;
reg line, line_nx, tx_done;
wire bit_end = s_tick && os == 15;
assign tx = line;
always @(posedge clk or posedge reset)
  if (reset) begin
    st <= idle; os <= 0; nb <= 0; sr <= 0; line <= 1;
  end else begin
    st <= st_nx;
    os <= os_nx;
    nb <= nb_nx;
    sr <= sr_nx;
    line <= line_nx;
  end
always @* begin
  st_nx = st; nb_nx = nb; sr_nx = sr;
  os_nx = os + s_tick;
  line_nx = 1'b1;
  tx_done = 1'b0;
  case (st)
    idle: if (tx_start) begin
      st_nx = start;
      os_nx = 0;
      sr_nx = din;
    end
    start: begin
      line_nx = 1'b0;
      if (bit_end) st_nx = data;
    end
    data: begin
      line_nx = sr[0];
      if (bit_end) begin
        sr_nx = sr >> 1;
        nb_nx = nb + 1;
        if (nb == 7) st_nx = stop;
      end
    end
    stop: if (bit_end) begin
      st_nx = idle;
      tx_done = 1'b1;
    end
  endcase
end
endmodule
