// Embedded flash control: two keys unlock it, and a wrong key locks it until reset.
module flash_guard (
  input clk, rst_n, we,
  input [1:0] addr,
  input [31:0] wdata,
  input [7:0] protect,
  output [7:0] status,
  output reg [6:0] page,
  output reg pump, erase
);
  localparam KEY1 = 32'h1357_9bdf, KEY2 = 32'hc001_d00d;
  localparam LOCKED = 2'd0, HALF = 2'd1, OPEN = 2'd2, BARRED = 2'd3;
  reg [1:0] lock;
  reg [17:0] t;
  reg busy, denied, finished;
  wire command = we && addr == 1;
  assign status = {3'd0, finished, denied, busy, lock};

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      lock <= LOCKED;
    end else if (we && addr == 0) begin
      case (lock)
        LOCKED: lock <= wdata == KEY1 ? HALF : BARRED;
        HALF: lock <= wdata == KEY2 ? OPEN : BARRED;
        default: lock <= BARRED;
      endcase
    end else if (command && wdata[31] && lock == OPEN) begin
      lock <= LOCKED;
    end
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      t <= 0;
      busy <= 0;
      denied <= 0;
      finished <= 0;
      page <= 0;
      pump <= 0;
      erase <= 0;
    end else begin
      if (we && addr == 2) begin
        if (wdata[3]) denied <= 0;
        if (wdata[4]) finished <= 0;
      end
      if (busy) begin
        t <= t + 1;
        case (t)
          18'd0: pump <= 1;
          18'd80: erase <= 1;
          18'd160080: erase <= 0;
          18'd160120: pump <= 0;
          18'd160200: begin
            busy <= 0;
            finished <= 1;
          end
          default: ;
        endcase
      end else if (command && wdata[8]) begin
        if (lock != OPEN || protect[wdata[6:4]]) begin
          denied <= 1;
        end else begin
          page <= wdata[6:0];
          t <= 0;
          busy <= 1;
        end
      end
    end
  end
endmodule
