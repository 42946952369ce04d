// Polls a single-wire humidity sensor every two seconds, on a 1 MHz clock.
module dht_sensor (
  input clk, rst_n, pin,
  output pull_low,
  output reg [15:0] humidity, temperature,
  output reg valid, missing
);
  localparam REST = 2'd0, WAKE = 2'd1, LISTEN = 2'd2, CHECK = 2'd3;
  reg [1:0] state, state_next;
  reg [20:0] us;
  reg [5:0] falls;
  reg [39:0] bits;
  reg [2:0] sync;
  reg us_clr, take;
  wire fall = sync[2] & ~sync[1];
  wire [7:0] sum = bits[39:32] + bits[31:24] + bits[23:16] + bits[15:8];
  assign pull_low = state == WAKE;

  always @(*) begin
    state_next = state;
    us_clr = 0;
    take = 0;
    case (state)
      REST: if (us == 2000000) begin
        us_clr = 1;
        state_next = WAKE;
      end
      WAKE: if (us == 18000) begin
        us_clr = 1;
        state_next = LISTEN;
      end
      LISTEN: if (fall) begin
        us_clr = 1;
        take = 1;
        if (falls == 41) state_next = CHECK;
      end else if (us > 255) state_next = CHECK;
      CHECK: state_next = REST;
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= REST;
      us <= 0;
      falls <= 0;
      bits <= 0;
      sync <= 7;
      humidity <= 0;
      temperature <= 0;
      valid <= 0;
      missing <= 0;
    end else begin
      state <= state_next;
      sync <= {sync[1:0], pin};
      us <= us_clr ? 0 : us + 1;
      valid <= 0;
      if (pull_low) falls <= 0;
      if (take) begin
        falls <= falls + 1;
        bits <= {bits[38:0], us > 100};
      end
      if (state == CHECK) begin
        missing <= falls != 42;
        if (falls == 42 && sum == bits[7:0]) begin
          {humidity, temperature} <= bits[39:8];
          valid <= 1;
        end
      end
    end
  end
endmodule
