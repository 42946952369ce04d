// Reads one page of a NAND flash, and notes its bad-block marker.
module nand_read (
  input clk, rst_n, start, rb_n,
  input [23:0] row,
  input [7:0] io_i,
  output reg [7:0] io_o, data,
  output reg cle, ale, we_n, re_n, valid, bad_block, timeout,
  output ce_n
);
  localparam IDLE = 3'd0, CMD1 = 3'd1, ADDR = 3'd2, CMD2 = 3'd3, TWB = 3'd4, BUSY = 3'd5, READ = 3'd6;
  reg [2:0] state, state_next;
  reg [1:0] phase;
  reg [11:0] n;
  wire beat = phase == 3;
  assign ce_n = state == IDLE;

  always @(*) begin
    state_next = state;
    cle = 0;
    ale = 0;
    io_o = 0;
    re_n = 1;
    case (state)
      IDLE: if (start) state_next = CMD1;
      CMD1: begin
        cle = 1;
        state_next = ADDR;
      end
      ADDR: begin
        ale = 1;
        case (n[2:0])
          2: io_o = row[7:0];
          3: io_o = row[15:8];
          4: io_o = row[23:16];
          default: io_o = 0;
        endcase
        if (n == 4) state_next = CMD2;
      end
      CMD2: begin
        cle = 1;
        io_o = 8'h30;
        state_next = TWB;
      end
      TWB: if (n == 3) state_next = BUSY;
      BUSY: if (rb_n) state_next = READ;
      else if (&n) state_next = IDLE;
      default: begin
        re_n = phase[1];
        if (n == 2111) state_next = IDLE;
      end
    endcase
    we_n = !(cle || ale) || phase[1];
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= IDLE;
      phase <= 0;
      n <= 0;
      data <= 0;
      valid <= 0;
      bad_block <= 0;
      timeout <= 0;
    end else begin
      phase <= phase + 1;
      if (beat) begin
        state <= state_next;
        n <= state == state_next ? n + 1 : 0;
      end
      valid <= state == READ && phase == 1;
      if (phase == 1) data <= io_i;
      if (state == CMD1) {bad_block, timeout} <= 0;
      if (valid && n == 2048 && data != 8'hff) bad_block <= 1;
      if (state == BUSY && &n) timeout <= 1;
    end
  end
endmodule
