// Key slots with write locks and use limits, wiped on tampering.
module key_vault (
  input logic clk, rst_n, write, lock, request, secure, tamper,
  input logic [1:0] slot, word,
  input logic [31:0] wdata,
  output logic [127:0] key,
  output logic key_valid, refused, wiping
);
  logic [31:0] store [16];
  logic [9:0] uses [4];
  logic [3:0] locked, sweep;
  logic breached, may_write, may_use;
  assign may_write = secure && !locked[slot] && !breached;
  assign may_use = locked[slot] && uses[slot] != 0 && !breached;

  always_ff @(posedge clk) begin
    if (wiping) store[sweep] <= '0;
    else if (write && may_write) store[{slot, word}] <= wdata;
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      wiping <= 1;
      sweep <= 0;
      breached <= 0;
    end else if (tamper && !breached) begin
      wiping <= 1;
      sweep <= 0;
      breached <= 1;
    end else if (wiping) begin
      sweep <= sweep + 1;
      if (sweep == 15) wiping <= 0;
    end
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      locked <= 0;
      refused <= 0;
      key_valid <= 0;
      key <= 0;
      uses <= '{default: 0};
    end else begin
      key_valid <= 0;
      key <= 0;
      refused <= (write || lock) && !may_write;
      if (lock && may_write) begin
        locked[slot] <= 1;
        uses[slot] <= wdata[9:0];
      end else if (request) begin
        if (may_use) begin
          for (int i = 0; i < 4; i++) begin
            key[32*i +: 32] <= store[{slot, 2'(i)}];
          end
          key_valid <= 1;
          if (uses[slot] != '1) uses[slot] <= uses[slot] - 1;
        end else begin
          refused <= 1;
        end
      end
    end
  end
endmodule
