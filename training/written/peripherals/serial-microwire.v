// Reads and writes a 93C46 end endPROM, enabling writes first.
module microwire (
  input clk, rst_n, tick, rd, wr, so,
  input [5:0] addr,
  input [15:0] wdata,
  output reg cs, sk, done, timeout,
  output si,
  output reg [15:0] rdata
);
  localparam IDLE = 2'd0, SHIFT = 2'd1, GAP = 2'd2, POLL = 2'd3;
  reg [1:0] state;
  reg [24:0] out;
  reg [4:0] left;
  reg [12:0] wait_cnt;
  reg unlocked, writing, enabling;
  assign si = out[24];

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= IDLE;
      out <= 0;
      left <= 0;
      wait_cnt <= 0;
      unlocked <= 0;
      writing <= 0;
      enabling <= 0;
      cs <= 0;
      sk <= 0;
      done <= 0;
      timeout <= 0;
      rdata <= 0;
    end else begin
      done <= 0;
      if (tick) case (state)
        IDLE: begin
          writing <= 0;
          enabling <= 0;
          wait_cnt <= 0;
          if (wr && !unlocked) begin
            out <= {9'b100110000, 16'd0};
            left <= 9;
            enabling <= 1;
            cs <= 1;
            state <= SHIFT;
          end else if (wr || rd) begin
            out <= {1'b1, rd, !rd, addr, wdata};
            left <= 25;
            writing <= !rd;
            cs <= 1;
            timeout <= 0;
            state <= SHIFT;
          end
        end
        SHIFT: begin
          sk <= !sk;
          if (sk) begin
            out <= out << 1;
            rdata <= {rdata[14:0], so};
            left <= left - 1;
            if (left == 1) begin
              cs <= 0;
              state <= GAP;
            end
          end
        end
        GAP: begin
          if (enabling) unlocked <= 1;
          cs <= writing;
          done <= !writing && !enabling;
          state <= writing ? POLL : IDLE;
        end
        POLL: begin
          wait_cnt <= wait_cnt + 1;
          if (so || wait_cnt == 5000) begin
            timeout <= !so;
            done <= 1;
            cs <= 0;
            state <= IDLE;
          end
        end
      endcase
    end
  end
endmodule
