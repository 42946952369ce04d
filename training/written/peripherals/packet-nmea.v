// Takes the time from NMEA GGA sentences with a good checksum.
module nmea(
  input clk, rst, stb,
  input [7:0] c,
  output reg [23:0] utc,
  output reg fresh
);
reg [2:0] st, n;
reg [39:0] head;
reg [23:0] digits;
reg [7:0] sum;
wire [3:0] hex = c[6] ? c[3:0] + 9 : c[3:0];
always @(posedge clk) begin
  fresh <= 0;
  if (rst) st <= 0;
  else if (stb && c == "$") begin
    st <= 1;
    sum <= 0;
    n <= 0;
  end else if (stb) begin
    if (st < 4 && c != "*") sum <= sum ^ c;
    case (st)
      1: if (c == ",") st <= head == "GPGGA" ? 2 : 0;
         else head <= {head[31:0], c};
      2: begin
        digits <= {digits[19:0], c[3:0]};
        n <= n + 1;
        if (c < "0" || c > "9") st <= 0;
        else if (n == 5) st <= 3;
      end
      3: if (c == "*") st <= 4;
      4: st <= hex == sum[7:4] ? 5 : 0;
      5: begin
        st <= 0;
        if (hex == sum[3:0]) begin
          utc <= digits;
          fresh <= 1;
        end
      end
    endcase
  end
end
endmodule
