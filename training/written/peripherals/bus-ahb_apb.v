// AHB-Lite to APB bridge.
module ahb_apb(
  input HCLK, HRESETn, HSEL, HWRITE, HREADY, PREADY, PSLVERR,
  input [1:0] HTRANS,
  input [15:0] HADDR,
  input [31:0] HWDATA, PRDATA,
  output HREADYOUT, HRESP, PENABLE,
  output reg [31:0] HRDATA, PWDATA,
  output reg [15:0] PADDR,
  output reg PWRITE,
  output [3:0] PSEL
);
localparam IDLE = 0, LATCH = 1, SETUP = 2, ACCESS = 3, ERR1 = 4, ERR2 = 5;
reg [2:0] cs, ns;
wire go = HSEL & HREADY & HTRANS[1];
assign HREADYOUT = cs == IDLE || cs == ERR2;
assign HRESP = cs[2];
assign PENABLE = cs == ACCESS;
assign PSEL = cs == SETUP || PENABLE ? 4'b1 << PADDR[13:12] : 4'b0;
always @*
  case (cs)
    LATCH: ns = SETUP;
    SETUP: ns = ACCESS;
    ACCESS: ns = !PREADY ? ACCESS : PSLVERR ? ERR1 : IDLE;
    ERR1: ns = ERR2;
    default: ns = go ? LATCH : IDLE;
  endcase
always @(posedge HCLK or negedge HRESETn)
  if (!HRESETn) begin
    cs <= IDLE; PADDR <= 0; PWRITE <= 0; PWDATA <= 0; HRDATA <= 0;
  end else begin
    cs <= ns;
    if (go) begin
      PADDR <= HADDR;
      PWRITE <= HWRITE;
    end
    if (cs == LATCH) PWDATA <= HWDATA;
    if (PENABLE && PREADY) HRDATA <= PRDATA;
  end
endmodule
