// RC4 key schedule and keystream generator.
module rc4(
  input clk, rst, next,
  input [127:0] key,
  output reg [7:0] ks,
  output reg valid
);
reg [7:0] s [0:255];
reg [7:0] i, j;
reg [2:0] st;
always @(posedge clk) begin
  valid <= 0;
  if (rst) begin
    st <= 0; i <= 0; j <= 0;
  end else case (st)
    0: begin
      s[i] <= i;
      i <= i + 1;
      if (i == 255) st <= 1;
    end
    1: begin
      j <= j + s[i] + key[8*i[3:0] +: 8];
      st <= 2;
    end
    2: begin
      s[i] <= s[j];
      s[j] <= s[i];
      i <= i + 1;
      if (i == 255) begin j <= 0; st <= 3; end
      else st <= 1;
    end
    3: if (next) begin i <= i + 1; st <= 4; end
    4: begin j <= j + s[i]; st <= 5; end
    5: begin s[i] <= s[j]; s[j] <= s[i]; st <= 6; end
    default: begin
      ks <= s[(s[i] + s[j]) & 8'hff];
      valid <= 1;
      st <= 3;
    end
  endcase
end
endmodule
