// A 32-bit block cipher of two shift registers, run for 254 rounds.
module katan_like (
  input clk, rst, start,
  input [31:0] plain,
  input [79:0] key,
  output reg [31:0] cipher,
  output reg done
);
  localparam IDLE = 2'd0, RUN = 2'd1, OUT = 2'd2;
  reg [1:0] state, state_next;
  reg [12:0] l1;
  reg [18:0] l2;
  reg [79:0] k;
  reg [7:0] t;
  reg load, step;
  wire [7:0] t_next = {t[6:0], t[7] ^ t[6] ^ t[4] ^ t[2]};
  wire fa = l1[12] ^ l1[7] ^ (l1[8] & l1[5]) ^ (l1[3] & t[7]) ^ k[0];
  wire fb = l2[18] ^ l2[7] ^ (l2[12] & l2[10]) ^ (l2[8] & l2[3]) ^ k[1];

  always @(*) begin
    state_next = state;
    load = 0;
    step = 0;
    case (state)
      IDLE: if (start) begin
        load = 1;
        state_next = RUN;
      end
      RUN: begin
        step = 1;
        if (t_next == 8'hff) state_next = OUT;
      end
      default: state_next = IDLE;
    endcase
  end

  always @(posedge clk) begin
    if (load) begin
      {l1, l2} <= plain;
      k <= key;
      t <= 8'hfe;
    end else if (step) begin
      l1 <= {l1[11:0], fb};
      l2 <= {l2[17:0], fa};
      k <= {k[1] ^ k[20] ^ k[31] ^ k[68], k[0] ^ k[19] ^ k[30] ^ k[67], k[79:2]};
      t <= t_next;
    end
  end

  always @(posedge clk or posedge rst) begin
    if (rst) begin
      state <= IDLE;
      cipher <= 0;
      done <= 0;
    end else begin
      state <= state_next;
      done <= state == OUT;
      if (state == OUT) cipher <= {l1, l2};
    end
  end
endmodule
