// JTAG TAP with IDCODE, BYPASS and one user register.
module jtag_tap(input tck, tms, tdi, trst_n, output reg tdo, output reg [31:0] user);
reg [3:0] s, ir, irs;
reg [31:0] dr;
reg bypass;
wire has_dr = ir == 4'h1 || ir == 4'h8;
always @(posedge tck or negedge trst_n)
  if (!trst_n) s <= 0;
  else case (s)
    0: s <= tms ? 0 : 1;
    1, 8, 15: s <= tms ? 2 : 1;
    2: s <= tms ? 9 : 3;
    3, 4: s <= tms ? 5 : 4;
    5: s <= tms ? 8 : 6;
    6: s <= tms ? 7 : 6;
    7: s <= tms ? 8 : 4;
    9: s <= tms ? 0 : 10;
    10, 11: s <= tms ? 12 : 11;
    12: s <= tms ? 15 : 13;
    13: s <= tms ? 14 : 13;
    14: s <= tms ? 15 : 11;
  endcase
always @(posedge tck or negedge trst_n)
  if (!trst_n) ir <= 1;
  else if (s == 0) ir <= 1;
  else if (s == 15) ir <= irs;
always @(posedge tck) begin
  if (s == 10) irs <= 4'b0101;
  if (s == 11) irs <= {tdi, irs[3:1]};
  if (s == 3) begin
    dr <= ir == 4'h1 ? 32'h149511c3 : user;
    bypass <= 0;
  end
  if (s == 4) begin
    dr <= {tdi, dr[31:1]};
    bypass <= tdi;
  end
  if (s == 8 && ir == 4'h8) user <= dr;
end
always @(negedge tck)
  tdo <= s == 11 ? irs[0] : has_dr ? dr[0] : bypass;
endmodule
