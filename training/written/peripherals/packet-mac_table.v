// Learns source addresses for a four-port switch, and ages them out.
module mac_table (
  input clk, rst, lookup, second,
  input [47:0] src, dst,
  input [1:0] port,
  output reg [3:0] forward,
  output reg done
);
  localparam CLEAR = 3'd0, IDLE = 3'd1, FIND = 3'd2, LEARN = 3'd3, AGE = 3'd4;
  reg [2:0] state, state_next;
  reg [51:0] entries [0:15];
  reg [3:0] sweep, index;
  reg [6:0] seconds;
  reg write, sweep_inc;
  reg [51:0] wdata;
  wire [51:0] entry = entries[index];

  function automatic [3:0] hash(input [47:0] a);
    hash = a[3:0] ^ a[7:4] ^ a[11:8] ^ a[19:16];
  endfunction

  always @(*) begin
    state_next = state;
    index = sweep;
    write = 0;
    sweep_inc = 0;
    case (state)
      CLEAR, AGE: begin
        write = 1;
        sweep_inc = 1;
        if (sweep == 15) state_next = IDLE;
      end
      IDLE: if (lookup) state_next = FIND;
      else if (seconds >= 100) state_next = AGE;
      FIND: begin
        index = hash(dst);
        state_next = LEARN;
      end
      default: begin
        index = hash(src);
        write = !src[40];
        state_next = IDLE;
      end
    endcase
  end

  always @(*) begin
    if (state == LEARN) wdata = {2'd3, port, src};
    else if (state == AGE && entry[51:50] != 0) wdata = {entry[51:50] - 2'd1, entry[49:0]};
    else wdata = 0;
  end

  always @(posedge clk) begin
    if (write) entries[index] <= wdata;
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= CLEAR;
      sweep <= 0;
      seconds <= 0;
      forward <= 0;
      done <= 0;
    end else begin
      state <= state_next;
      done <= state == FIND;
      if (sweep_inc) sweep <= sweep + 1;
      if (state == AGE) seconds <= 0;
      else if (second) seconds <= seconds + 1;
      if (state == FIND) begin
        if (!dst[40] && entry[51:50] != 0 && entry[47:0] == dst) forward <= (4'b1 << entry[49:48]) & ~(4'b1 << port);
        else forward <= ~(4'b1 << port);
      end
    end
  end
endmodule
