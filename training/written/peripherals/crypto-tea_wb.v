// TEA encryption behind a Wishbone port, with a write-only key.
module tea_wb(
  input clk, rst, stb, we,
  input [2:0] adr,
  input [31:0] dat_i,
  output reg [31:0] dat_o,
  output reg ack, irq
);
reg [31:0] k [0:3];
reg [31:0] y, z, sum;
reg [1:0] st;
always @(posedge clk) begin
  ack <= stb && !ack;
  case (adr)
    4: dat_o <= st ? 0 : y;
    5: dat_o <= st ? 0 : z;
    6: dat_o <= {irq, st != 0};
    default: dat_o <= 0;
  endcase
  if (rst) begin
    st <= 0;
    irq <= 0;
  end else if (st == 1) begin
    y <= y + (((z << 4) + k[0]) ^ (z + sum) ^ ((z >> 5) + k[1]));
    st <= 2;
  end else if (st == 2) begin
    z <= z + (((y << 4) + k[2]) ^ (y + sum) ^ ((y >> 5) + k[3]));
    sum <= sum + 32'h9e3779b9;
    if (sum == 32'hc6ef3720) begin
      st <= 0;
      irq <= 1;
    end else st <= 1;
  end else if (stb && we && !ack)
    case (adr)
      4: y <= dat_i;
      5: z <= dat_i;
      6: begin sum <= 32'h9e3779b9; st <= 1; end
      7: irq <= 0;
      default: k[adr[1:0]] <= dat_i;
    endcase
end
endmodule
