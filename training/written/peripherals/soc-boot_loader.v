// Loads a program from a byte stream, checks its sum and releases the CPU.
module boot_loader(
  input clk, rst, stb,
  input [7:0] rx,
  output reg [11:0] addr,
  output reg [31:0] word,
  output reg we, run, bad
);
reg [1:0] st, part;
reg [7:0] pages, sum;
reg [25:0] silence;
always @(posedge clk) begin
  we <= 0;
  if (we) addr <= addr + 1;
  if (rst) begin
    st <= 0; run <= 0; bad <= 0; silence <= 0;
  end else if (!run) begin
    silence <= stb ? 0 : silence + 1;
    if (silence == 50000000) begin
      run <= st == 0 && !bad;
      bad <= bad || st != 0;
      st <= 0;
    end else if (stb)
      case (st)
        0: if (rx == 8'h7F) st <= 1;
        1: begin
          pages <= rx;
          {addr, part, sum} <= 0;
          st <= 2;
        end
        2: begin
          word <= {rx, word[31:8]};
          sum <= sum + rx;
          part <= part + 1;
          we <= part == 3;
          if (part == 3 && addr == {pages, 4'hf}) st <= 3;
        end
        3: begin run <= rx == sum; bad <= rx != sum; st <= 0; end
      endcase
  end
end
endmodule
