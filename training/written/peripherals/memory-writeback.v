// Controller of a write-back cache with a flush walk.
module writeback (
  input clk, rst, req, write, flush, mem_ack,
  input [15:0] addr,
  output reg ready, mem_req, mem_we, fill,
  output reg [15:0] mem_addr
);
  localparam IDLE = 3'd0, LOOKUP = 3'd1, EVICT = 3'd2, REFILL = 3'd3, WALK = 3'd4;
  reg [2:0] state, state_next;
  reg [9:0] tags [0:15];
  reg [15:0] valid, dirty;
  reg [3:0] walk;
  reg [1:0] beat;
  reg flushing, walk_inc;
  reg [15:0] hits, misses;
  wire [3:0] set = flushing ? walk : addr[5:2];
  wire hit = valid[set] && tags[set] == addr[15:6];
  wire last = mem_ack && beat == 3;

  always @(*) begin
    state_next = state;
    ready = 0;
    mem_req = 0;
    mem_we = 0;
    fill = 0;
    walk_inc = 0;
    mem_addr = {addr[15:2], beat};
    case (state)
      IDLE: if (flush) state_next = WALK;
      else if (req) state_next = LOOKUP;
      LOOKUP: if (hit) begin
        ready = 1;
        state_next = IDLE;
      end else state_next = dirty[set] ? EVICT : REFILL;
      EVICT: begin
        mem_req = 1;
        mem_we = 1;
        mem_addr = {tags[set], set, beat};
        if (last) state_next = flushing ? WALK : REFILL;
      end
      REFILL: begin
        mem_req = 1;
        fill = mem_ack;
        if (last) state_next = LOOKUP;
      end
      default: if (dirty[set]) state_next = EVICT;
      else begin
        walk_inc = 1;
        if (walk == 15) state_next = IDLE;
      end
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= IDLE;
      valid <= 0;
      dirty <= 0;
      walk <= 0;
      beat <= 0;
      flushing <= 0;
      hits <= 0;
      misses <= 0;
    end else begin
      state <= state_next;
      if (state == IDLE) flushing <= flush;
      if (mem_req && mem_ack) beat <= beat + 1;
      if (walk_inc) begin
        walk <= walk + 1;
        valid[set] <= 0;
      end
      if (ready && write) dirty[set] <= 1;
      if (mem_we && last) dirty[set] <= 0;
      if (fill && last) begin
        valid[set] <= 1;
        tags[set] <= addr[15:6];
        misses <= misses + 1;
      end
      if (ready) hits <= hits + 1;
    end
  end
endmodule
