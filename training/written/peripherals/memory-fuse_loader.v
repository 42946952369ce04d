// Copies fuses to shadow registers after reset and checks their parity word.
module fuse_loader(
  input clk, rst_n,
  input [15:0] fuse_q,
  output reg [2:0] fuse_a,
  output fuse_rd,
  output reg [31:0] serial,
  output reg [15:0] trim,
  output reg loaded, bad,
  output debug_en
);
reg [7:0] settle;
reg [2:0] t;
reg [15:0] check;
reg secure;
assign fuse_rd = &settle && !loaded;
assign debug_en = loaded && !bad && !secure;
always @(posedge clk or negedge rst_n)
  if (!rst_n) settle <= 0;
  else if (~&settle) settle <= settle + 1;
always @(posedge clk or negedge rst_n)
  if (!rst_n) begin
    {fuse_a, t, check, serial, loaded, bad} <= 0;
    trim <= 16'h8080;
    secure <= 1;
  end else if (fuse_rd) begin
    t <= t + 1;
    if (t == 7) begin
      fuse_a <= fuse_a + 1;
      check <= check ^ fuse_q;
      case (fuse_a)
        0: serial[15:0] <= fuse_q;
        1: serial[31:16] <= fuse_q;
        2: trim <= fuse_q;
        3: secure <= |fuse_q;
        4: begin
          bad <= check != fuse_q;
          loaded <= 1;
        end
      endcase
    end
  end
endmodule
