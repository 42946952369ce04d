// AXI-Lite registers: version, scratch, control and uptime.
module axil_regs(
  input aclk, aresetn, awvalid, wvalid, bready, arvalid, rready,
  input [7:0] awaddr, araddr,
  input [31:0] wdata,
  input [3:0] wstrb,
  output awready, wready, arready,
  output reg bvalid, rvalid,
  output reg [31:0] rdata, control
);
reg [31:0] scratch, uptime;
integer i;
assign awready = awvalid && wvalid && !bvalid;
assign wready = awready;
assign arready = !rvalid;
always @(posedge aclk)
  if (!aresetn) begin
    bvalid <= 0; scratch <= 0; control <= 0; uptime <= 0;
  end else begin
    uptime <= uptime + 1;
    if (awready) begin
      bvalid <= 1;
      for (i = 0; i < 4; i = i + 1)
        if (wstrb[i]) begin
          if (awaddr[7:2] == 1) scratch[8*i +: 8] <= wdata[8*i +: 8];
          if (awaddr[7:2] == 2) control[8*i +: 8] <= wdata[8*i +: 8];
        end
    end else if (bready) bvalid <= 0;
  end
always @(posedge aclk)
  if (!aresetn) rvalid <= 0;
  else if (arvalid && arready) begin
    rvalid <= 1;
    case (araddr[7:2])
      0: rdata <= 32'h00010203;
      1: rdata <= scratch;
      2: rdata <= control;
      3: rdata <= uptime;
      default: rdata <= 32'hDEADBEEF;
    endcase
  end else if (rready) rvalid <= 0;
endmodule
