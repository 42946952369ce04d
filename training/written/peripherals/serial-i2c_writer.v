// I2C master that writes one register of a device.
module i2c_writer(
  input clk, rst, go, sda_i,
  input [6:0] dev,
  input [7:0] sub, val,
  output reg scl, sda_o, nack, busy
);
reg [6:0] div;
reg [1:0] ph;
reg [4:0] slot;
reg [28:0] sh;
always @(posedge clk)
  if (rst) begin
    scl <= 1; sda_o <= 1; busy <= 0; nack <= 0;
  end else if (!busy) begin
    {div, ph, slot} <= 0;
    if (go) begin
      sh <= {1'b1, dev, 2'b01, sub, 1'b1, val, 2'b10};
      busy <= 1;
      nack <= 0;
    end
  end else if (div != 124)
    div <= div + 1;
  else begin
    div <= 0;
    ph <= ph + 1;
    case (ph)
      0: sda_o <= sh[28];
      1: scl <= 1;
      2: case (slot)
        0: sda_o <= 0;
        9, 18, 27: if (sda_i) nack <= 1;
        28: sda_o <= 1;
      endcase
      3: if (slot == 28) busy <= 0;
      else begin
        scl <= 0;
        slot <= slot + 1;
        sh <= sh << 1;
      end
    endcase
  end
endmodule
