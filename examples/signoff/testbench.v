// Encrypts twenty random blocks, and records the engine's ports.
module testbench;
  reg clk = 0, rst = 1, start = 0;
  reg [127:0] key = 0;
  reg [63:0] block = 0;
  reg [31:0] command = 0;
  engine dut (.clk(clk), .rst(rst), .start(start), .key(key), .block(block), .command(command));

  always #5 clk = !clk;

  initial begin
    $dumpfile("run.vcd");
    $dumpvars(1, dut);
    repeat (3) @(posedge clk);
    rst <= 0;
    repeat (20) begin
      key <= {$random, $random, $random, $random};
      block <= {$random, $random};
      command <= $random;
      start <= 1;
      @(posedge clk) start <= 0;
      repeat (34) @(posedge clk);
    end
    $finish;
  end
endmodule
