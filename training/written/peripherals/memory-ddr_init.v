// DDR power-up sequence: wait, precharge, mode registers and refreshes.
module ddr_init #(parameter CAS = 3'd2, FAST_SIM = 0) (
  input clk, rst,
  output reg cke, done,
  output reg [2:0] cmd,
  output reg [1:0] ba,
  output reg [12:0] a
);
  localparam NOP = 3'b111, PRE = 3'b010, REF = 3'b001, MRS = 3'b000;
  reg [3:0] step;
  reg [14:0] delay, delay_load;
  reg [2:0] cmd_next;
  reg [1:0] ba_next;
  reg [12:0] a_next;
  wire go = delay == 0 && !done;

  always @(*) begin
    cmd_next = NOP;
    ba_next = 0;
    a_next = 0;
    delay_load = 2;
    case (step)
      0: delay_load = FAST_SIM ? 20 : 20000;
      1: delay_load = 10;
      2, 5: begin
        cmd_next = PRE;
        a_next[10] = 1;
      end
      3: begin
        cmd_next = MRS;
        ba_next = 1;
      end
      4: begin
        cmd_next = MRS;
        a_next = {6'b000010, CAS, 4'b0010};
      end
      6, 7: begin
        cmd_next = REF;
        delay_load = 8;
      end
      8: begin
        cmd_next = MRS;
        delay_load = 200;
        a_next = {6'd0, CAS, 4'b0010};
      end
      default: ;
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      step <= 0;
      delay <= 0;
      cke <= 0;
      done <= 0;
      cmd <= NOP;
      ba <= 0;
      a <= 0;
    end else if (go) begin
      cmd <= cmd_next;
      ba <= ba_next;
      a <= a_next;
      delay <= delay_load;
      step <= step + 1;
      if (step == 1) cke <= 1;
      if (step == 9) done <= 1;
    end else begin
      cmd <= NOP;
      if (delay != 0) delay <= delay - 1;
    end
  end
endmodule
