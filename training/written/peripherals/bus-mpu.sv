// Four-region memory protection unit with lock bits.
module mpu (
  input logic clk, rst_n, cfg_we, priv, req, write, clear,
  input logic [1:0] cfg_idx,
  input logic [31:0] cfg_data, addr,
  output logic allow, violation,
  output logic [31:0] fault_addr
);
  typedef struct packed {
    logic [13:0] base, top;
    logic lock, user, w, r;
  } region_t;
  region_t region [4];

  always_comb begin
    allow = priv;
    for (int i = 3; i >= 0; i--)
      if (addr[31:18] >= region[i].base && addr[31:18] < region[i].top)
        allow = (priv || region[i].user) && (write ? region[i].w : region[i].r);
  end

  for (genvar i = 0; i < 4; i++) begin : g_region
    always_ff @(posedge clk or negedge rst_n)
      if (!rst_n)
        region[i] <= '0;
      else if (cfg_we && priv && cfg_idx == i && !region[i].lock)
        region[i] <= cfg_data;
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      violation <= 1'b0;
      fault_addr <= '0;
    end else if (req && !allow) begin
      violation <= 1'b1;
      fault_addr <= addr;
    end else if (clear && priv) begin
      violation <= 1'b0;
    end
  end
endmodule
