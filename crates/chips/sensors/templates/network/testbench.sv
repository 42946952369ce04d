// Runs the generated Verilog with a delay in every gate of the rings.
//
//   iverilog -g2012 -o board.vvp *.v *.tb.sv
//   vvp -n board.vvp            one sweep, checked against the delays
//   vvp -n board.vvp +serial    the serial port on standard input and output
//
// +chip=N gives the rings the variation of another chip. +slow_ring=N +slow_percent=P slows one, counted from 1.
// The test load slows the ring nearest to it by +load_percent=P. All of these figures are invented.
`timescale 1ns / 1fs

module laocoon_testbench;
  localparam RINGS = {{rings}};
  localparam STAGES = {{stage_count}};
  localparam RING_NEAREST_LOAD = {{ring_nearest_load}};
  localparam real CLOCK_NS = 1.0e9 / {{clock_hz}};
  localparam real BIT_NS = 1.0e9 / {{baud}};
  localparam real WINDOW_NS = CLOCK_NS * {{window_cycles}};
  localparam real FULL_COUNT = 2.0 ** {{counter_bits}};
  localparam real USUAL_STAGE_NS = 0.5;
  localparam STANDARD_INPUT = 32'h8000_0000;

  reg clk = 1'b0;
  reg reset = 1'b1;
  reg rx = 1'b1;
  wire tx;
  always #(CLOCK_NS / 2) clk = !clk;
  laocoon_top dut (.clk(clk), {{reset_connection}}.rx(rx), .tx(tx));

  integer seed;
  integer slow_ring;
  real slow_percent;
  real load_percent;
  real delay_ns[0:RINGS-1];

  function real spread(input real share);
    spread = 1.0 + share * $dist_normal(seed, 0, 1000000) / 1.0e6;
  endfunction

  task make_chip;
    real chip_ns;
    if (!$value$plusargs("chip=%d", seed)) seed = 1;
    if (!$value$plusargs("slow_ring=%d", slow_ring)) slow_ring = 0;
    if (!$value$plusargs("slow_percent=%f", slow_percent)) slow_percent = 3.0;
    if (!$value$plusargs("load_percent=%f", load_percent)) load_percent = 3.0;
    // Neighbouring seeds start with nearly the same numbers.
    seed = seed * 32'h9E3779B9;
    chip_ns = USUAL_STAGE_NS * spread(0.03);
    for (int ring = 0; ring < RINGS; ring++) delay_ns[ring] = chip_ns * spread(0.005);
    if (slow_ring > 0) delay_ns[slow_ring-1] = delay_ns[slow_ring-1] / (1.0 - slow_percent / 100.0);
  endtask

  // One ring runs at a time, so all gates can read one delay.
  real stage_ns = USUAL_STAGE_NS;
  real periods[0:RINGS-1];
  always @(dut.sensors.rings.enable)
    for (int ring = 0; ring < RINGS; ring++)
      if (dut.sensors.rings.enable[ring] === 1'b1) begin
        stage_ns = delay_ns[ring] * spread(0.0003);
        if (dut.sensors.load_on && ring + 1 == RING_NEAREST_LOAD) stage_ns = stage_ns / (1.0 - load_percent / 100.0);
        periods[ring] = WINDOW_NS / (2 * STAGES * stage_ns);
      end

  task send(input [7:0] octet);
    reg [9:0] bits;
    bits = {1'b1, octet, 1'b0};
    for (int i = 0; i < 10; i++) begin
      rx = bits[i];
      #(BIT_NS);
    end
  endtask

  // The words of the last frame: three of its header, a count for each ring, and the checksum.
  reg [31:0] words[0:RINGS+3];

  task echo_frame;
    reg [7:0] octet;
    reg [3:0] nibble;
    octet = 8'd0;
    for (int place = -1; octet != "\n"; place++) begin
      @(negedge tx) #(BIT_NS / 2);
      repeat (8) #(BIT_NS) octet = {tx, octet[7:1]};
      #(BIT_NS) $write("%c", octet);
      $fflush;
      nibble = octet > "9" ? octet - "A" + 10 : octet - "0";
      if (place >= 0 && octet != "\n") words[place/8] = {words[place/8][27:0], nibble};
    end
  endtask

  task sweep(input [7:0] request);
    fork
      send(request);
      echo_frame;
    join
    #(BIT_NS);
  endtask

  task check_counts;
    reg [31:0] word;
    reg is_right;
    for (int ring = 0; ring < RINGS; ring++) begin
      word = words[ring+3];
      if (word[31]) is_right = periods[ring] > FULL_COUNT - 1.5;
      else is_right = word > periods[ring] - 1.5 && word < periods[ring] + 1.5;
      if (is_right !== 1'b1) $fatal(1, "ro%0d counted %0d of %0.1f periods", ring + 1, word, periods[ring]);
    end
    $display("PASS");
  endtask

  integer request;
  initial begin
    make_chip;
    #(20 * CLOCK_NS + STAGES * 2.0) reset = 1'b0;
    if ($test$plusargs("serial")) begin
      for (request = $fgetc(STANDARD_INPUT); request >= 0; request = $fgetc(STANDARD_INPUT)) sweep(request[7:0]);
    end else begin
      sweep(8'd0);
      check_counts;
    end
    $finish(0);
  end
endmodule
{{models}}
