// SipHash-2-4 over whole words, a half round in each cycle.
module siphash (
  input clk, rst, init, valid, finish,
  input [127:0] key,
  input [63:0] m,
  output ready,
  output [63:0] tag,
  output reg tag_valid
);
  localparam IDLE = 2'd0, COMPRESS = 2'd1, MIX = 2'd2, FINAL = 2'd3;
  reg [1:0] state, state_next;
  reg [63:0] v0, v1, v2, v3, held;
  reg [2:0] n;
  reg run;
  reg [7:0] words;
  wire [63:0] a = v0 + v1;
  wire [63:0] b = v2 + v3;
  assign ready = state == IDLE;
  assign tag = tag_valid ? v0 ^ v1 ^ v2 ^ v3 : 0;

  always @(*) begin
    state_next = state;
    run = 0;
    case (state)
      IDLE: if (valid) state_next = COMPRESS;
      else if (finish) state_next = FINAL;
      COMPRESS: begin
        run = 1;
        if (n == 3) state_next = MIX;
      end
      MIX: state_next = IDLE;
      FINAL: begin
        run = 1;
        if (n == 7) state_next = IDLE;
      end
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= IDLE;
      n <= 0;
      tag_valid <= 0;
      words <= 0;
    end else begin
      state <= state_next;
      n <= run ? n + 1 : 0;
      if (state == MIX) words <= words + 1;
      if (init) tag_valid <= 0;
      else if (state == FINAL && n == 7) tag_valid <= 1;
    end
  end

  always @(posedge clk) begin
    if (init) begin
      v0 <= key[63:0] ^ 64'h736f6d6570736575;
      v1 <= key[127:64] ^ 64'h646f72616e646f6d;
      v2 <= key[63:0] ^ 64'h6c7967656e657261;
      v3 <= key[127:64] ^ 64'h7465646279746573;
    end else if (run) begin
      v0 <= b;
      v2 <= {a[31:0], a[63:32]};
      v1 <= a ^ (n[0] ? {v1[46:0], v1[63:47]} : {v1[50:0], v1[63:51]});
      v3 <= b ^ (n[0] ? {v3[42:0], v3[63:43]} : {v3[47:0], v3[63:48]});
    end else if (state == MIX) begin
      v0 <= v0 ^ held;
    end else if (valid) begin
      held <= m;
      v3 <= v3 ^ m;
    end else if (finish) begin
      v2 <= v2 ^ 64'hff;
    end
  end
endmodule
