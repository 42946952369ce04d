// Feeds a hash core the inner and outer passes of an HMAC.
module hmac_control (
  input clk, rst_n, start, msg_valid, msg_last, hash_ready, hash_done,
  input [127:0] key, digest,
  input [31:0] msg,
  output reg [31:0] word,
  output reg push, close, msg_ready, done
);
  localparam IDLE = 3'd0, IPAD = 3'd1, MESSAGE = 3'd2, INNER = 3'd3, OPAD = 3'd4, DIGEST = 3'd5, OUTER = 3'd6;
  reg [2:0] state, state_next;
  reg [3:0] n;
  reg [127:0] inner;
  wire [31:0] key_word = n < 4 ? key[127 - 32 * n[1:0] -: 32] : 32'd0;

  always @(*) begin
    state_next = state;
    word = msg;
    push = 0;
    close = 0;
    msg_ready = 0;
    done = 0;
    case (state)
      IDLE: if (start) state_next = IPAD;
      IPAD: begin
        word = key_word ^ 32'h36363636;
        push = hash_ready;
        if (push && n == 15) state_next = MESSAGE;
      end
      MESSAGE: begin
        msg_ready = hash_ready;
        push = msg_valid && hash_ready;
        close = push && msg_last;
        if (close) state_next = INNER;
      end
      INNER: if (hash_done) state_next = OPAD;
      OPAD: begin
        word = key_word ^ 32'h5c5c5c5c;
        push = hash_ready;
        if (push && n == 15) state_next = DIGEST;
      end
      DIGEST: begin
        word = inner[127:96];
        push = hash_ready;
        close = push && n == 3;
        if (close) state_next = OUTER;
      end
      default: if (hash_done) begin
        done = 1;
        state_next = IDLE;
      end
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= IDLE;
      n <= 0;
      inner <= 0;
    end else begin
      state <= state_next;
      if (state != state_next) n <= 0;
      else if (push) n <= n + 1;
      if (state == INNER) inner <= digest;
      else if (state == DIGEST && push) inner <= inner << 32;
    end
  end
endmodule
