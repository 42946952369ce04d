// Radix-4 Booth multiplier, as a control unit and a data path.
module booth_control (
  input clk, rst, go, last,
  output reg load, step, done
);
  localparam IDLE = 2'd0, RUN = 2'd1, HOLD = 2'd2;
  reg [1:0] state, state_next;

  always @(posedge clk) begin
    if (rst) begin
      state <= IDLE;
    end else begin
      state <= state_next;
    end
  end

  always @(*) begin
    state_next = state;
    load = 0;
    step = 0;
    done = 0;
    case (state)
      IDLE: if (go) begin
        load = 1;
        state_next = RUN;
      end
      RUN: begin
        step = 1;
        if (last) state_next = HOLD;
      end
      default: begin
        done = 1;
        if (!go) state_next = IDLE;
      end
    endcase
  end
endmodule

module booth (
  input clk, rst, go, saturate,
  input [15:0] x, y,
  output [31:0] product,
  output [15:0] q15,
  output done
);
  wire load, step;
  reg [17:0] acc, m, addend;
  reg [16:0] q;
  reg [2:0] count;
  wire [17:0] sum = acc + addend;
  booth_control control (clk, rst, go, count == 3'd7, load, step, done);
  assign product = {acc[15:0], q[16:1]};
  assign q15 = (saturate && product == 32'h40000000) ? 16'h7fff : product[30:15];

  always @(*) begin
    case (q[2:0])
      3'b001, 3'b010: addend = m;
      3'b011: addend = m << 1;
      3'b100: addend = -(m << 1);
      3'b101, 3'b110: addend = -m;
      default: addend = 0;
    endcase
  end

  always @(posedge clk) begin
    if (load) begin
      acc <= 0;
      count <= 0;
      m <= {{2{x[15]}}, x};
      q <= {y, 1'b0};
    end else if (step) begin
      {acc, q} <= {{2{sum[17]}}, sum, q[16:2]};
      count <= count + 1;
    end
  end
endmodule
