// LPC target that shows the POST codes written to ports 0x80 and 0x81.
module lpc_post (
  input clk, rst_n, frame_n,
  input [3:0] lad_i,
  output reg [3:0] lad_o,
  output reg lad_oe,
  output reg [15:0] code
);
  localparam IDLE = 3'd0, TYPE = 3'd1, ADDR = 3'd2, DATA = 3'd3, TURN = 3'd4, SYNC = 3'd5, BACK = 3'd6;
  reg [2:0] state, state_next;
  reg [1:0] n;
  reg [15:0] address;
  reg [7:0] data, previous;
  reg n_inc, commit;
  wire ours = address[15:1] == 15'h0040;

  always @(*) begin
    state_next = state;
    n_inc = 0;
    commit = 0;
    lad_oe = 0;
    lad_o = 4'hf;
    case (state)
      TYPE: state_next = lad_i[3:1] == 3'b001 ? ADDR : IDLE;
      ADDR: begin
        n_inc = 1;
        if (n == 3) state_next = DATA;
      end
      DATA: begin
        n_inc = 1;
        if (n == 1) state_next = ours ? TURN : IDLE;
      end
      TURN: begin
        n_inc = 1;
        if (n == 3) state_next = SYNC;
      end
      SYNC: begin
        lad_oe = 1;
        lad_o = 0;
        commit = 1;
        state_next = BACK;
      end
      BACK: begin
        lad_oe = 1;
        state_next = IDLE;
      end
      default: ;
    endcase
    if (!frame_n) state_next = lad_i == 0 ? TYPE : IDLE;
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= IDLE;
      n <= 0;
      address <= 0;
      data <= 0;
      previous <= 0;
      code <= 0;
    end else begin
      state <= state_next;
      n <= n_inc ? n + 1 : 0;
      if (state == ADDR) address <= {address[11:0], lad_i};
      if (state == DATA) data <= {lad_i, data[7:4]};
      if (commit) begin
        previous <= code[7:0];
        if (address[0]) code[15:8] <= data;
        else code[7:0] <= data;
      end
    end
  end
endmodule
