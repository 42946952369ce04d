// System coprocessor: status, cause, count and compare.
module cop0 (
  input clk, rst, mtc0, eret, exception, delay_slot,
  input [4:0] index, code, hw_int,
  input [31:0] wdata, pc, bad,
  output reg [31:0] rdata, epc,
  output interrupt, kernel,
  output [31:0] vector
);
  reg [31:0] count, compare, badvaddr;
  reg [7:0] mask;
  reg [4:0] exc_code;
  reg [1:0] soft_int;
  reg ie, exl, um, bev, bd, timer;
  wire [7:0] pending = {timer, hw_int, soft_int};
  assign interrupt = ie && !exl && |(pending & mask);
  assign kernel = exl || !um;
  assign vector = bev ? 32'hbfc00380 : 32'h80000180;

  always @(*) begin
    case (index)
      8: rdata = badvaddr;
      9: rdata = count;
      11: rdata = compare;
      12: rdata = {9'd0, bev, 6'd0, mask, 3'd0, um, 2'd0, exl, ie};
      13: rdata = {bd, 15'd0, pending, 1'b0, exc_code, 2'd0};
      14: rdata = epc;
      15: rdata = 32'h00018000;
      default: rdata = 0;
    endcase
  end

  always @(posedge clk) begin
    if (rst) begin
      count <= 0;
      compare <= 0;
      mask <= 0;
      soft_int <= 0;
      ie <= 0;
      exl <= 0;
      um <= 0;
      bev <= 1;
      timer <= 0;
    end else begin
      count <= count + 1;
      if (count == compare && compare != 0) timer <= 1;
      if (exception) begin
        if (!exl) begin
          epc <= delay_slot ? pc - 4 : pc;
          bd <= delay_slot;
        end
        exl <= 1;
        exc_code <= code;
        if (code == 4 || code == 5) badvaddr <= bad;
      end else if (eret) begin
        exl <= 0;
      end else if (mtc0 && kernel) begin
        case (index)
          9: count <= wdata;
          11: begin
            compare <= wdata;
            timer <= 0;
          end
          12: {bev, mask, um, exl, ie} <= {wdata[22], wdata[15:8], wdata[4], wdata[1:0]};
          13: soft_int <= wdata[9:8];
          14: epc <= wdata;
          default: ;
        endcase
      end
    end
  end
endmodule
