// Ethernet flow control: obeys PAUSE frames.
module pause_control (
  input logic clk, rst_n, enable, valid, last, fcs_ok,
  input logic [15:0] data,
  output logic paused
);
  logic [3:0] word;
  logic match;
  logic [15:0] asked, quanta;
  logic [4:0] sub;
  assign paused = quanta != 0;
  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      word <= 0;
      match <= 0;
      asked <= 0;
    end else if (valid) begin
      if (last) word <= 0;
      else if (word != 9) word <= word + 1;
      case (word)
        0: match <= data == 16'h0180;
        1: match <= match && data == 16'hC200;
        2, 7: match <= match && data == 16'h0001;
        6: match <= match && data == 16'h8808;
        8: asked <= data;
        default: ;
      endcase
    end
  always_ff @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      quanta <= 0;
      sub <= 0;
    end else if (enable && valid && last && fcs_ok && match && word == 9) begin
      quanta <= asked;
      sub <= 0;
    end else if (paused) begin
      sub <= sub + 1;
      if (&sub) quanta <= quanta - 1;
    end
endmodule
