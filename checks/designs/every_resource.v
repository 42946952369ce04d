// Uses each kind of resource that an FPGA has: tables, carries, flip-flops, shift registers, RAM and multipliers.
module every_resource (
    input clk, rst, arst, en, we, we2,
    input [15:0] a, b,
    input [10:0] at, at2,
    input [3:0] bytes,
    output reg [15:0] count = 16'h1234,
    output reg [7:0] cleared, set, falling,
    output [16:0] sum,
    output less, tap, late,
    output [7:0] mixed, small_data,
    output reg [31:0] total = 0,
    output reg [35:0] wide_data,
    output reg [1:0] deep_data,
    output reg [8:0] first_data,
    output reg [15:0] table_data
);
  assign sum = a + b;
  assign less = $signed(a) < $signed(b);
  assign mixed = {a, b} >> at[3:0];

  always @(posedge clk) if (rst) count <= 16'h00ff; else if (en) count <= count - a[3:0];
  always @(posedge clk or posedge arst) if (arst) cleared <= 0; else if (en) cleared <= a[7:0] ^ b[15:8];
  always @(posedge clk or posedge arst) if (arst) set <= 8'hff; else set <= a[7:0] & set | b[7:0] & b[15:8];
  always @(negedge clk) falling <= rst ? 0 : count[7:0] ^ falling;
  always @(posedge clk) if (rst) total <= 0; else if (en) total <= total + a * b;

  reg [19:0] line = 20'h5a5a5;
  always @(posedge clk) line <= {line, a[0]};
  assign late = line[19];
  reg [15:0] tapped = 0;
  always @(posedge clk) tapped <= {tapped, b[0]};
  assign tap = tapped[at[3:0]];

  reg [7:0] small_ram [0:15];
  (* ram_style = "block" *) reg [35:0] wide_ram [0:255];
  (* ram_style = "block" *) reg [1:0] deep_ram [0:2047];
  (* ram_style = "block" *) reg [8:0] first_ram [0:511];
  (* rom_style = "block" *) reg [15:0] table_rom [0:255];
  integer i;
  initial begin
    for (i = 0; i < 16; i = i + 1) small_ram[i] = 17 * i + 3;
    for (i = 0; i < 256; i = i + 1) wide_ram[i] = 36'h9e3779b97 * (i + 1);
    for (i = 0; i < 512; i = i + 1) first_ram[i] = 37 * i;
    for (i = 0; i < 256; i = i + 1) table_rom[i] = i * i * 97;
  end

  always @(posedge clk) if (we) small_ram[at[3:0]] <= a[7:0];
  assign small_data = small_ram[at2[3:0]];

  always @(posedge clk) begin
    if (bytes[0]) wide_ram[at[7:0]][8:0] <= a[8:0];
    if (bytes[1]) wide_ram[at[7:0]][17:9] <= a[15:7];
    if (bytes[2]) wide_ram[at[7:0]][26:18] <= b[8:0];
    if (bytes[3]) wide_ram[at[7:0]][35:27] <= b[15:7];
    if (en) wide_data <= wide_ram[at2[7:0]];
  end

  // Its addresses take few values, so that random reads find what was written.
  always @(posedge clk) begin
    if (we2) deep_ram[{at[10:8], {7{at[1]}}, at[0]}] <= a[1:0];
    deep_data <= deep_ram[{at2[10:8], {7{at2[1]}}, at2[0]}];
  end

  always @(posedge clk)
    if (we) begin
      first_ram[at[8:0]] <= b[8:0];
      first_data <= b[8:0];
    end else first_data <= first_ram[at[8:0]];

  always @(posedge clk) if (rst) table_data <= 16'h00a5; else table_data <= table_rom[at2[7:0]];
endmodule
