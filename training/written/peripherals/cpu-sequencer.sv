// Programmable pin sequencer with delays, loops and waits.
module sequencer (
  input logic clk, rst, load, start,
  input logic [4:0] load_addr,
  input logic [15:0] load_data,
  input logic [7:0] pins_in,
  output logic [7:0] pins,
  output logic running
);
  typedef enum logic [2:0] {SET, DELAY, WAIT, COUNT, LOOP, JUMP, FLIP, STOP} op_e;
  logic [15:0] code [32];
  logic [4:0] pc;
  logic [12:0] delay, loops, arg;
  op_e op;
  assign op = op_e'(code[pc][15:13]);
  assign arg = code[pc][12:0];
  always_ff @(posedge clk)
    if (load && !running) code[load_addr] <= load_data;
  always_ff @(posedge clk)
    if (rst) begin
      running <= 0; pins <= 0; delay <= 0; loops <= 0;
    end else if (!running) begin
      pc <= 0;
      running <= start;
    end else if (delay != 0)
      delay <= delay - 1;
    else begin
      pc <= pc + 1;
      unique case (op)
        SET: pins <= arg[7:0];
        DELAY: delay <= arg;
        WAIT: if (pins_in[arg[2:0]] != arg[3]) pc <= pc;
        COUNT: loops <= arg;
        LOOP: if (loops != 0) begin
          loops <= loops - 1;
          pc <= arg[4:0];
        end
        JUMP: pc <= arg[4:0];
        FLIP: pins <= pins ^ arg[7:0];
        STOP: running <= 0;
      endcase
    end
endmodule
