// Trivium stream cipher with its warm-up counter.
module trivium(
  input clk,
  input rst,
  input init,
  input [79:0] key,
  input [79:0] iv,
  input in_valid,
  input in_bit,
  output reg out_valid,
  output reg out_bit,
  output reg ready
);
reg [288:1] s;
reg [10:0] warm;
reg warming;
wire t1 = s[66] ^ s[93];
wire t2 = s[162] ^ s[177];
wire t3 = s[243] ^ s[288];
always @(posedge clk)
  if (init)
    s <= {3'b111, 112'b0, iv, 13'b0, key};
  else if (warming || (ready && in_valid))
    s <= {s[287:178], t2 ^ (s[175] & s[176]) ^ s[264],
          s[176:94], t1 ^ (s[91] & s[92]) ^ s[171],
          s[92:1], t3 ^ (s[286] & s[287]) ^ s[69]};
always @(posedge clk) begin
  if (rst || init) begin
    warm <= 0;
    ready <= 0;
    warming <= !rst;
  end else if (warming) begin
    warm <= warm + 1;
    if (warm == 1151) begin
      warming <= 0;
      ready <= 1;
    end
  end
  out_valid <= ready && in_valid;
  if (ready && in_valid) out_bit <= in_bit ^ t1 ^ t2 ^ t3;
end
endmodule
