// Turns read and write commands on a byte stream into bus cycles.
module byte_bridge(
  input clk, rst, rx_stb, tx_ready, ack,
  input [7:0] rx,
  input [15:0] rdata,
  output [7:0] tx,
  output tx_stb, cyc,
  output reg we,
  output reg [15:0] adr, dat
);
reg [2:0] st;
reg [9:0] waited;
assign cyc = st == 5;
assign tx_stb = st[2] & st[1];
assign tx = st[0] ? dat[7:0] : dat[15:8];
always @(posedge clk) begin
  waited <= cyc ? waited + 1 : 0;
  if (rst) st <= 0;
  else case (st)
    0: if (rx_stb && (rx == "R" || rx == "W")) begin
      we <= rx == "W";
      st <= 1;
    end
    1, 2: if (rx_stb) begin
      adr <= {adr[7:0], rx};
      st <= st == 2 && !we ? 5 : st + 1;
    end
    3, 4: if (rx_stb) begin
      dat <= {dat[7:0], rx};
      st <= st + 1;
    end
    5: if (ack) begin
      if (!we) dat <= rdata;
      st <= 6;
    end else if (waited == 1000) begin
      dat <= 16'hDEAD;
      st <= 6;
    end
    default: if (tx_ready) st <= st + 1;
  endcase
end
endmodule
