// A serial port: 8 data bits, no parity, 1 stop bit.
`timescale 1ns / 1fs

module laocoon_uart_rx #(
    parameter BIT_CYCLES = 104
) (
    input  wire       clk,
    input  wire       reset,
    input  wire       rx,
    output reg        received,
    output reg  [7:0] data
);
  (* ASYNC_REG = "TRUE" *) reg [1:0] synchroniser;
  wire line = synchroniser[1];
  reg [$clog2(BIT_CYCLES)-1:0] timer;
  reg [3:0] bits_left;

  always @(posedge clk) begin
    synchroniser <= {synchroniser[0], rx};
    received <= 1'b0;
    if (reset) begin
      bits_left <= 4'd0;
    end else if (bits_left == 4'd0) begin
      timer <= BIT_CYCLES / 2 - 1;
      if (!line) bits_left <= 4'd10;
    end else if (timer != 0) begin
      timer <= timer - 1'b1;
    end else begin
      timer <= BIT_CYCLES - 1;
      bits_left <= bits_left - 1'b1;
      if (bits_left == 4'd10 && line) bits_left <= 4'd0;  // A glitch, not a start bit.
      else if (bits_left == 4'd1) received <= line;
      else data <= {line, data[7:1]};
    end
  end
endmodule

module laocoon_uart_tx #(
    parameter BIT_CYCLES = 104
) (
    input  wire       clk,
    input  wire       reset,
    input  wire       send,
    input  wire [7:0] data,
    output wire       busy,
    output wire       tx
);
  reg [$clog2(BIT_CYCLES)-1:0] timer;
  reg [3:0] bits_left;
  reg [8:0] bits;
  assign busy = bits_left != 4'd0;
  assign tx = bits[0] || reset;

  always @(posedge clk)
    if (reset) begin
      bits_left <= 4'd0;
      bits <= 9'h1FF;
    end else if (!busy) begin
      timer <= BIT_CYCLES - 1;
      if (send) begin
        bits <= {data, 1'b0};
        bits_left <= 4'd10;
      end
    end else if (timer != 0) begin
      timer <= timer - 1'b1;
    end else begin
      timer <= BIT_CYCLES - 1;
      bits <= {1'b1, bits[8:1]};
      bits_left <= bits_left - 1'b1;
    end
endmodule
