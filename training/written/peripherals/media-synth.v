// One synthesiser voice: oscillator, envelope and sigma-delta output.
module voice(
  input clk, rst, gate,
  input [15:0] pitch,
  input [1:0] shape,
  input [7:0] sustain,
  output audio
);
reg [23:0] phase;
reg [14:0] noise;
reg [11:0] div;
reg [7:0] wave, env;
reg [16:0] dac;
reg peaked;
assign audio = dac[16];
always @*
  case (shape)
    0: wave = phase[23:16];
    1: wave = {8{phase[23]}};
    2: wave = phase[22:15] ^ {8{phase[23]}};
    3: wave = noise[7:0];
  endcase
always @(posedge clk)
  if (rst) begin
    {phase, div, env, dac, peaked} <= 0;
    noise <= 1;
  end else begin
    phase <= phase + pitch;
    div <= div + 1;
    dac <= dac[15:0] + wave * env;
    if (div[4:0] == 0) noise <= {noise[13:0], ^noise[14:13]};
    if (div == 0) begin
      if (!gate) begin
        peaked <= 0;
        if (env) env <= env - 1;
      end else if (!peaked) begin
        if (env == 255) peaked <= 1;
        else env <= env + 1;
      end else if (env > sustain) env <= env - 1;
    end
  end
endmodule
