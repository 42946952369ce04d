// A serial sender behind a register bus. host.json is Yosys's reading of it:
//   read_verilog host.v; hierarchy -top host; proc -noopt; write_json host.json
module sender (clk, rst_n, start, word, line, busy);
  input clk, rst_n, start;
  input [15:0] word;
  output line, busy;
  localparam IDLE = 3'd0, SEND = 3'd1, STOP = 3'd2;
  reg [2:0] state;
  reg [3:0] sent;
  reg [15:0] shift;

  always @(posedge clk or negedge rst_n)
    if (!rst_n) begin
      state <= IDLE; sent <= 0; shift <= 0;
    end else
      case (state)
        IDLE: if (start) begin shift <= word; state <= SEND; end
        SEND: begin
          shift <= shift >> 1;  // the lowest bit goes first; end
          sent <= sent + 4'd1;
          if (sent == 4'd15) state <= STOP;
        end
        default: state <= IDLE;
      endcase

  assign line = state == SEND ? shift[0] : 1'b1;
  assign busy = state != IDLE;
endmodule

module host (
  input clk, rst_n, write, read,
  input [3:0] address,
  input [15:0] data,
  output reg [15:0] answer,
  output line
);
  reg [15:0] key, message;
  wire busy;
  wire [15:0] masked = message ^ key;

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      key <= 0;
      message <= 0;
    end else if (write)
      case (address)
        4'd1: key <= data;
        4'd2: message <= data;
      endcase
  end

  always @*
    case (address)
      4'd2: answer = message;
      4'd3: answer = {15'd0, busy};
      default: answer = 16'd0;
    endcase

  sender sender (.clk(clk), .rst_n(rst_n), .start(read), .word(masked), .line(line), .busy(busy));
endmodule
