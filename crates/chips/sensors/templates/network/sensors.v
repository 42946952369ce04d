// The sensor network. For each byte that it receives, it runs every ring in turn and answers with one frame.
// The top bit of that byte switches the test load on for the sweep.
//
// The clocks never meet: the window is the ring's own enable, and the counter is cleared before the ring starts and read
// once it has stopped. The serial port is silent while a ring runs.
`timescale 1ns / 1fs

module laocoon_sensors (
    input  wire clk,
    input  wire reset,
    input  wire rx,
    output wire tx,
    // High before each window, so that every ring can see the host do the same work.
    output reg  restart
);
  localparam [3:0] PROTOCOL = 4'd{{protocol}};
  localparam [15:0] RINGS = 16'd{{rings}};
  localparam [0:0] HAS_LOAD = 1'b{{has_load}};
  localparam [31:0] CLOCK_HZ = 32'd{{clock_hz}};
  localparam [31:0] WINDOW_CYCLES = 32'd{{window_cycles}};
  // Long enough for a ring to stop and the counter to ripple through.
  localparam [31:0] SETTLE_CYCLES = 32'd{{settle_cycles}};
  localparam BIT_CYCLES = {{bit_cycles}};
  localparam COUNTER_BITS = {{counter_bits}};

  localparam [3:0] IDLE = 4'd0, SEND_SHAPE = 4'd1, SEND_CLOCK = 4'd2, SEND_WINDOW = 4'd3;
  localparam [3:0] CLEAR = 4'd4, RELEASE = 4'd5, COUNT = 4'd6, SETTLE = 4'd7, SEND_COUNT = 4'd8;
  reg [3:0] state;
  reg [$clog2(WINDOW_CYCLES + SETTLE_CYCLES)-1:0] timer;
  reg [$clog2(RINGS + 1)-1:0] select;
  reg [7:0] request;

  wire received;
  wire [7:0] received_byte;
  laocoon_uart_rx #(.BIT_CYCLES(BIT_CYCLES)) uart (
      .clk(clk), .reset(reset), .rx(rx), .received(received), .data(received_byte)
  );

  // The decoder, the rings and the multiplexer. Registers keep glitches from the rings and the counter.
  reg [RINGS-1:0] enable;
  reg clear;
  reg load_on;
  wire [RINGS-1:0] taps;
  always @(posedge clk) begin
    enable <= {RINGS{state == COUNT}} & (1'b1 << select);
    clear <= state == CLEAR;
    restart <= reset || state == CLEAR;
    load_on <= HAS_LOAD && state != IDLE && request[7];
  end
  laocoon_rings rings (.enable(enable), .taps(taps));
{{load}}

  wire [COUNTER_BITS-1:0] count;
  wire overflow;
  laocoon_counter #(.BITS(COUNTER_BITS)) counter (.ring(taps[select]), .clear(clear), .count(count), .overflow(overflow));

  // Only ever loaded from a counter at rest.
  reg [30:0] held_count;
  reg held_overflow;

  wire busy;
  wire ready = !busy && timer == 0;
  wire is_last = select == RINGS - 1;
  wire sending = state == SEND_SHAPE || state == SEND_CLOCK || state == SEND_WINDOW || state == SEND_COUNT;
  wire [31:0] word = state == SEND_SHAPE  ? {PROTOCOL, 3'd0, HAS_LOAD, request, RINGS}
                   : state == SEND_CLOCK  ? CLOCK_HZ
                   : state == SEND_WINDOW ? WINDOW_CYCLES
                   : {held_overflow, held_count};
  laocoon_framer #(.BIT_CYCLES(BIT_CYCLES)) framer (
      .clk(clk), .reset(reset), .send(sending && ready), .word(word),
      .first(state == SEND_SHAPE), .last(state == SEND_COUNT && is_last), .busy(busy), .tx(tx)
  );

  always @(posedge clk)
    if (reset) begin
      state <= IDLE;
      timer <= 0;
    end else if (timer != 0) begin
      timer <= timer - 1'b1;
    end else if (state == IDLE) begin
      select <= 0;
      request <= received_byte;
      if (received) state <= SEND_SHAPE;
    end else if (!busy) begin
      case (state)
        SEND_SHAPE: state <= SEND_CLOCK;
        SEND_CLOCK: state <= SEND_WINDOW;
        SEND_WINDOW: state <= CLEAR;
        CLEAR: begin
          timer <= SETTLE_CYCLES - 1;
          state <= RELEASE;
        end
        RELEASE: begin
          timer <= WINDOW_CYCLES - 1;
          state <= COUNT;
        end
        COUNT: begin
          timer <= SETTLE_CYCLES - 1;
          state <= SETTLE;
        end
        SETTLE: begin
          held_count <= count;
          held_overflow <= overflow;
          state <= SEND_COUNT;
        end
        default: begin
          select <= is_last ? 0 : select + 1'b1;
          state <= is_last ? IDLE : CLEAR;
        end
      endcase
    end
endmodule
