// Finds a magic packet: six bytes of ones, then sixteen copies of the address.
module wake_on_lan (
  input clk, rst_n, enable, clear, valid, frame_end, frame_good,
  input [7:0] data,
  input [47:0] mac,
  output reg wake
);
  localparam ONES = 2'd0, COPIES = 2'd1, FOUND = 2'd2;
  reg [1:0] state, state_next;
  reg [2:0] n, n_next;
  reg [3:0] copies, copies_next;
  reg [7:0] expected;

  always @(*) begin
    case (n)
      0: expected = mac[47:40];
      1: expected = mac[39:32];
      2: expected = mac[31:24];
      3: expected = mac[23:16];
      4: expected = mac[15:8];
      default: expected = mac[7:0];
    endcase
  end

  always @(*) begin
    state_next = state;
    n_next = n;
    copies_next = copies;
    if (frame_end || !enable) begin
      state_next = ONES;
      n_next = 0;
    end else if (valid) case (state)
      ONES: begin
        copies_next = 0;
        if (data != 8'hff) n_next = 0;
        else if (n == 5) begin
          n_next = 0;
          state_next = COPIES;
        end else n_next = n + 1;
      end
      COPIES: if (data == expected) begin
        n_next = n == 5 ? 0 : n + 1;
        if (n == 5) copies_next = copies + 1;
        if (n == 5 && copies == 15) state_next = FOUND;
      end else if (data != 8'hff || n != 0 || copies != 0) begin
        n_next = 0;
        state_next = ONES;
      end
      default: ;
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= ONES;
      n <= 0;
      copies <= 0;
      wake <= 0;
    end else begin
      state <= state_next;
      n <= n_next;
      copies <= copies_next;
      if (state == FOUND && frame_end && frame_good) wake <= 1;
      else if (clear) wake <= 0;
    end
  end
endmodule
