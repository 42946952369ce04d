// A clean example design: an accumulator and a timer behind a small register bus.
//
//   write, address 0: add data to the accumulator     write, address 2: load the timer
//   write, address 1: XOR data into the accumulator   write, address 3: load the mask
//
// result shows the accumulator under the mask, or the timer when address[1] is set.

module dff (CK, Q, D);
  input CK, D;
  output Q;
  reg Q = 1'b0;
  always @(posedge CK) Q <= D;
endmodule

module select16 (input choose, input [15:0] low, high, output [15:0] y);
  wire [15:0] from_low, from_high;
  not invert (keep, choose);
  nand pass_low[15:0] (from_low, low, keep);
  nand pass_high[15:0] (from_high, high, choose);
  nand merge[15:0] (y, from_low, from_high);
endmodule

module register16 (input clock, reset_n, load, input [15:0] d, output [15:0] q);
  wire [15:0] chosen, next;
  select16 hold (load, q, d, chosen);
  and clear[15:0] (next, chosen, reset_n);
  dff store[15:0] (clock, q, next);
endmodule

module add16 (input [15:0] a, b, output [15:0] sum, output carry_out);
  wire [15:0] differ, made, passed, carry;
  xor half[15:0] (differ, a, b);
  xor full[15:0] (sum, differ, {carry[14:0], 1'b0});
  nand make[15:0] (made, a, b);
  nand pass[15:0] (passed, differ, {carry[14:0], 1'b0});
  nand merge[15:0] (carry, made, passed);
  assign carry_out = carry[15];
endmodule

module decrement16 (input [15:0] a, output [15:0] less, output is_zero);
  wire [15:0] any;
  or gather[15:1] (any[15:1], a[15:1], any[14:0]);
  xnor borrow[15:1] (less[15:1], a[15:1], any[14:0]);
  not lowest (less[0], a[0]);
  not none (is_zero, any[15]);
  assign any[0] = a[0];
endmodule

module accumulator (
    input clock, reset_n, write,
    input [1:0] address,
    input [15:0] data,
    output [15:0] result,
    output overflow, expired
);
  wire [15:0] total, sum, mixed, next_total, mask, masked, timer, less, next_timer;
  wire [1:0] inverse;

  not decode[1:0] (inverse, address);
  and (to_total, write, inverse[1]);
  and (to_timer, write, address[1], inverse[0]);
  and (to_mask, write, address[1], address[0]);

  add16 adder (total, data, sum, carry);
  xor mix[15:0] (mixed, total, data);
  select16 operation (address[0], sum, mixed, next_total);
  register16 total_register (clock, reset_n, to_total, next_total, total);
  and (carried, carry, to_total, inverse[0], reset_n);
  dff overflow_flag (clock, overflow, carried);

  decrement16 counter (timer, less, expired);
  select16 reload (to_timer, less, data, next_timer);
  not (ticking, expired);
  or (timer_moves, to_timer, ticking);
  register16 timer_register (clock, reset_n, timer_moves, next_timer, timer);

  register16 mask_register (clock, reset_n, to_mask, data, mask);
  xor apply[15:0] (masked, total, mask);
  select16 read (address[1], masked, timer, result);
endmodule
