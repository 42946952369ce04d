// Control unit of a multi-cycle MIPS, with two exceptions.
module mips_control (
  input clk, rst, zero, overflow,
  input [5:0] opcode,
  output reg pc_write, ir_write, mem_write, reg_write, from_data, to_rd, from_mem, src_a, epc_write,
  output reg [1:0] src_b, alu_op, pc_source,
  output reg cause
);
  localparam FETCH = 4'd0, DECODE = 4'd1, ADDRESS = 4'd2, LOAD = 4'd3, LOADED = 4'd4, STORE = 4'd5, ALU = 4'd6, ALU_DONE = 4'd7, BRANCH = 4'd8, JUMP = 4'd9, IMM = 4'd10, IMM_DONE = 4'd11, EXCEPT = 4'd12;
  reg [3:0] state, state_next;

  always @(posedge clk or posedge rst) begin
    if (rst) begin
      state <= FETCH;
      cause <= 0;
    end else begin
      state <= state_next;
      if (state_next == EXCEPT) cause <= state != DECODE;
    end
  end

  always @(*) begin
    case (state)
      FETCH: state_next = DECODE;
      DECODE: case (opcode)
        6'h00: state_next = ALU;
        6'h02: state_next = JUMP;
        6'h04, 6'h05: state_next = BRANCH;
        6'h08: state_next = IMM;
        6'h23, 6'h2b: state_next = ADDRESS;
        default: state_next = EXCEPT;
      endcase
      ADDRESS: state_next = opcode == 6'h23 ? LOAD : STORE;
      LOAD: state_next = LOADED;
      ALU: state_next = overflow ? EXCEPT : ALU_DONE;
      IMM: state_next = overflow ? EXCEPT : IMM_DONE;
      default: state_next = FETCH;
    endcase
  end

  always @(*) begin
    {pc_write, ir_write, mem_write, reg_write, from_data, to_rd, from_mem, src_a, epc_write} = 0;
    src_b = 0;
    alu_op = 0;
    pc_source = 0;
    case (state)
      FETCH: begin
        pc_write = 1;
        ir_write = 1;
        src_b = 1;
      end
      DECODE: src_b = 3;
      ADDRESS, IMM: {src_a, src_b} = 3'b110;
      LOAD: from_data = 1;
      LOADED: {reg_write, from_mem} = 2'b11;
      STORE: {from_data, mem_write} = 2'b11;
      ALU: {src_a, alu_op} = 3'b110;
      ALU_DONE: {reg_write, to_rd} = 2'b11;
      IMM_DONE: reg_write = 1;
      BRANCH: begin
        src_a = 1;
        alu_op = 1;
        pc_source = 1;
        pc_write = zero ^ opcode[0];
      end
      JUMP: {pc_write, pc_source} = 3'b110;
      default: {epc_write, pc_write, pc_source} = 4'b1111;
    endcase
  end
endmodule
