// SLIP decoder with a length limit.
module slip_decode(
  input clk, rst, in_valid,
  input [7:0] in,
  output reg [7:0] out,
  output reg out_valid, eop, error
);
localparam END = 8'hC0, ESC = 8'hDB;
reg escaped, discard;
reg [9:0] len;
always @(posedge clk) begin
  out_valid <= 0;
  eop <= 0;
  if (rst) begin
    escaped <= 0; discard <= 0; len <= 0; error <= 0;
  end else if (in_valid) begin
    escaped <= in == ESC;
    if (in == END) begin
      eop <= len != 0;
      error <= discard;
      discard <= 0;
      len <= 0;
    end else if (in != ESC && !discard) begin
      len <= len + 1;
      out_valid <= 1;
      out <= in;
      if (len == 1006) begin
        discard <= 1;
        out_valid <= 0;
      end
      if (escaped) begin
        case (in)
          8'hDC: out <= END;
          8'hDD: out <= ESC;
          default: discard <= 1;
        endcase
      end
    end
  end
end
endmodule
