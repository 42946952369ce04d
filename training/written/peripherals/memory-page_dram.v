// Asynchronous DRAM controller with CAS-before-RAS refresh.
module page_dram(clk, reset_n, as_n, rw, a, ma, ras_n, cas_n, w_n, dtack_n);
input clk, reset_n, as_n, rw;
input [19:0] a;
output [9:0] ma;
output ras_n, cas_n, w_n, dtack_n;
parameter IDLE = 0, ROW = 1, COL = 2, HOLD = 3, REF1 = 4, REF2 = 5, PRE = 6;
reg [2:0] present, next;
reg [8:0] ref_cnt;
reg ref_req, ras_n, cas_n;
assign ma = present == COL || present == HOLD ? a[9:0] : a[19:10];
assign w_n = rw | present[2];
assign dtack_n = present != HOLD;
always @(present or as_n or ref_req)
  case (present)
    IDLE: next = ref_req ? REF1 : !as_n ? ROW : IDLE;
    ROW: next = COL;
    COL: next = HOLD;
    HOLD: next = as_n ? PRE : HOLD;
    REF1: next = REF2;
    REF2: next = PRE;
    default: next = IDLE;
  endcase
always @(posedge clk or negedge reset_n)
  if (!reset_n) begin
    present <= IDLE; ras_n <= 1; cas_n <= 1;
  end else begin
    present <= next;
    ras_n <= !(next == ROW || next == COL || next == HOLD || next == REF2);
    cas_n <= !(next == HOLD || next == REF1 || next == REF2);
  end
always @(posedge clk or negedge reset_n)
  if (!reset_n) begin
    ref_cnt <= 0;
    ref_req <= 0;
  end else if (ref_cnt == 9'd389) begin
    ref_cnt <= 0;
    ref_req <= 1;
  end else begin
    ref_cnt <= ref_cnt + 1;
    if (present == REF1) ref_req <= 0;
  end
endmodule
