// 8-bit accumulator microcontroller with call stack, sleep and watchdog.
module acc_mcu(input clk, rst, wake, input [11:0] ins, input [7:0] pin,
  output reg [7:0] pc, pout);
reg [7:0] w, ram [0:15], stack [0:3];
reg [1:0] sp;
reg c, asleep;
reg [17:0] wdt;
wire [7:0] k = ins[7:0];
wire [7:0] f = ram[k[3:0]];
wire timeout = &wdt;
always @(posedge clk)
  if (rst || (!asleep && ins == 12'hF01)) wdt <= 0;
  else wdt <= wdt + 1;
always @(posedge clk)
  if (rst || (timeout && !asleep)) begin
    pc <= 0; sp <= 0; w <= 0; c <= 0; asleep <= 0; pout <= 0;
  end else if (asleep) begin
    if (wake || timeout) asleep <= 0;
  end else begin
    pc <= pc + 1;
    case (ins[11:8])
      1: w <= k;
      2: w <= f;
      3: ram[k[3:0]] <= w;
      4: {c, w} <= w + f;
      5: {c, w} <= w - f;
      6: w <= w & f;
      7: w <= w ^ f;
      8: pc <= k;
      9: if (w == 0) pc <= k;
      10: if (c) pc <= k;
      11: begin
        stack[sp] <= pc + 1;
        sp <= sp + 1;
        pc <= k;
      end
      12: begin pc <= stack[sp - 2'd1]; sp <= sp - 1; end
      13: w <= pin;
      14: pout <= w;
      15: if (k == 2) asleep <= 1;
    endcase
  end
endmodule
