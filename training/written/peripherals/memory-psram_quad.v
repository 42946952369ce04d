// Quad PSRAM controller with a power-up delay.
module psram_quad (
  input clk, rst, req, write,
  input [23:0] addr,
  input [15:0] wdata,
  input [3:0] sio_i,
  output [3:0] sio_o,
  output reg cs_n, oe, done,
  output reg [15:0] rdata
);
  localparam POWER = 3'd0, QUAD = 3'd1, IDLE = 3'd2, HEADER = 3'd3, DUMMY = 3'd4, DATA = 3'd5, REST = 3'd6;
  reg [2:0] state, state_next;
  reg [13:0] n;
  reg [47:0] out;
  reg writing;
  localparam [7:0] ENTER_QUAD = 8'h35;
  assign sio_o = state == QUAD ? {3'b0, ENTER_QUAD[~n[2:0]]} : out[47:44];

  always @(*) begin
    state_next = state;
    cs_n = 0;
    oe = 1;
    done = 0;
    case (state)
      POWER: begin
        cs_n = 1;
        if (n == 7500) state_next = QUAD;
      end
      QUAD: if (n == 7) state_next = IDLE;
      IDLE: begin
        cs_n = 1;
        if (req) state_next = HEADER;
      end
      HEADER: if (n == 7) state_next = writing ? DATA : DUMMY;
      DUMMY: begin
        oe = 0;
        if (n == 5) state_next = DATA;
      end
      DATA: begin
        oe = writing;
        if (n == 3) state_next = REST;
      end
      default: begin
        cs_n = 1;
        oe = 0;
        done = 1;
        state_next = IDLE;
      end
    endcase
  end

  always @(posedge clk or posedge rst) begin
    if (rst) begin
      state <= POWER;
      n <= 0;
    end else begin
      state <= state_next;
      if (state != state_next) n <= 0;
      else n <= n + 1;
    end
  end

  always @(posedge clk) begin
    if (state == IDLE) begin
      out <= {write ? 8'h38 : 8'heb, addr, wdata};
      writing <= write;
    end else begin
      out <= out << 4;
    end
    if (state == DATA && !writing) rdata <= {rdata[11:0], sio_i};
  end
endmodule
