// Walks a Hamming-protected memory, and mends single errors.
module scrubber (
  input logic clk, rst_n, enable, grant, clear,
  input logic [12:0] rdata,
  output logic req, write,
  output logic [9:0] addr, fatal_addr,
  output logic [12:0] wdata,
  output logic [7:0] mended,
  output logic fatal
);
  typedef enum logic [2:0] {Pause, Read, Check, Mend, Next} state_e;
  state_e state, state_next;
  logic [8:0] pause;
  logic [3:0] syndrome;
  logic odd, addr_inc;

  always_comb begin
    syndrome = 0;
    for (int i = 1; i < 13; i++) if (rdata[i]) syndrome ^= 4'(i);
    odd = ^rdata;
  end

  always_comb begin
    state_next = state;
    req = 0;
    write = 0;
    addr_inc = 0;
    case (state)
      Pause: if (enable && pause == 499) state_next = Read;
      Read: begin
        req = 1;
        if (grant) state_next = Check;
      end
      Check: state_next = odd ? Mend : Next;
      Mend: begin
        req = 1;
        write = 1;
        if (grant) state_next = Next;
      end
      default: begin
        addr_inc = 1;
        state_next = Pause;
      end
    endcase
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= Pause;
      pause <= 0;
      addr <= 0;
      wdata <= 0;
      mended <= 0;
      fatal <= 0;
      fatal_addr <= 0;
    end else begin
      state <= state_next;
      pause <= state == Pause ? pause + 1 : 0;
      if (addr_inc) addr <= addr + 1;
      if (clear) mended <= 0;
      if (state == Check) begin
        wdata <= rdata ^ (13'd1 << syndrome);
        if (odd && mended != 255) mended <= mended + 1;
        if (!odd && syndrome != 0 && !fatal) begin
          fatal <= 1;
          fatal_addr <= addr;
        end
      end
    end
  end
endmodule
