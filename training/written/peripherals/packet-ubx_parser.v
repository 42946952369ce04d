// Parser of UBX frames: sync, class, length, payload, Fletcher checksum.
module ubx_parser(input clk, rst, valid, input [7:0] d,
  output reg [15:0] id, output pay_valid, output reg good, bad);
reg [3:0] st;
reg [15:0] len;
reg [7:0] cka, ckb;
assign pay_valid = valid && st == 6;
always @(posedge clk) begin
  good <= 0;
  bad <= 0;
  if (rst) st <= 0;
  else if (valid) begin
    if (st >= 2 && st <= 6) begin
      cka <= cka + d;
      ckb <= ckb + cka + d;
    end
    case (st)
      0: if (d == 8'hB5) st <= 1;
      1: begin
        cka <= 0;
        ckb <= 0;
        st <= d == 8'h62 ? 2 : d == 8'hB5 ? 1 : 0;
      end
      2: begin id[15:8] <= d; st <= 3; end
      3: begin id[7:0] <= d; st <= 4; end
      4: begin len[7:0] <= d; st <= 5; end
      5: begin
        len[15:8] <= d;
        st <= {d, len[7:0]} == 0 ? 7 : 6;
      end
      6: begin
        len <= len - 1;
        if (len == 1) st <= 7;
      end
      7: if (d == cka) st <= 8;
         else begin bad <= 1; st <= 0; end
      default: begin good <= d == ckb; bad <= d != ckb; st <= 0; end
    endcase
  end
end
endmodule
