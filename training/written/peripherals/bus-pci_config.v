// Configuration header of a PCI function.
module pci_config #(parameter VENDOR = 16'h1d50, DEVICE = 16'h60a1) (
  input clk, rst_n, write, parity_error, master_abort, int_request,
  input [5:0] index,
  input [3:0] be,
  input [31:0] wdata, address,
  output reg [31:0] rdata,
  output mem_hit, io_hit, inta_n,
  output reg master
);
  reg [15:0] bar0;
  reg [23:0] bar1;
  reg [7:0] latency, int_line;
  reg mem_en, io_en, int_off, perr, aborted;
  assign mem_hit = mem_en && address[31:16] == bar0;
  assign io_hit = io_en && address[31:8] == bar1;
  assign inta_n = !(int_request && !int_off);

  always @(*) begin
    case (index)
      0: rdata = {DEVICE, VENDOR};
      1: rdata = {perr, 1'b0, aborted, 9'h020, int_request, 8'd0, int_off, 7'd0, master, mem_en, io_en};
      2: rdata = 32'h1180_0002;
      3: rdata = {16'd0, latency, 8'd0};
      4: rdata = {bar0, 16'h0008};
      5: rdata = {bar1, 8'h01};
      11: rdata = {16'h0001, VENDOR};
      15: rdata = {24'h000001, int_line};
      default: rdata = 0;
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      bar0 <= 0;
      bar1 <= 0;
      latency <= 0;
      int_line <= 8'hff;
      mem_en <= 0;
      io_en <= 0;
      master <= 0;
      int_off <= 0;
      perr <= 0;
      aborted <= 0;
    end else begin
      if (write) case (index)
        1: begin
          if (be[0]) {master, mem_en, io_en} <= wdata[2:0];
          if (be[1]) int_off <= wdata[10];
          if (be[3] && wdata[31]) perr <= 0;
          if (be[3] && wdata[29]) aborted <= 0;
        end
        3: if (be[1]) latency <= wdata[15:8];
        4: if (&be[3:2]) bar0 <= wdata[31:16];
        5: if (&be[3:1]) bar1 <= wdata[31:8];
        15: if (be[0]) int_line <= wdata[7:0];
        default: ;
      endcase
      if (parity_error) perr <= 1;
      if (master_abort) aborted <= 1;
    end
  end
endmodule
