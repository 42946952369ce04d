// MIDI note decoder with running status and active sensing.
module midi_in(
  input clk, rst, stb,
  input [7:0] b,
  input [3:0] channel,
  output reg [6:0] note, velocity,
  output reg gate
);
reg [7:0] status;
reg [6:0] first;
reg second, sensing;
reg [21:0] quiet;
always @(posedge clk)
  if (rst) begin
    status <= 0; second <= 0; sensing <= 0; gate <= 0; quiet <= 0;
  end else if (stb) begin
    quiet <= 0;
    if (b >= 8'hF8) begin
      if (b == 8'hFE) sensing <= 1;
    end else if (b[7]) begin
      status <= b;
      second <= 0;
    end else begin
      second <= !second;
      first <= b[6:0];
      if (second && status[3:0] == channel)
        case (status[7:4])
          8: if (first == note) gate <= 0;
          9: if (b != 0) begin
            note <= first;
            velocity <= b[6:0];
            gate <= 1;
          end else if (first == note) gate <= 0;
          11: if (first == 123) gate <= 0;
        endcase
    end
  end else if (sensing) begin
    quiet <= quiet + 1;
    if (quiet == 3600000) {sensing, gate} <= 0;
  end
endmodule
