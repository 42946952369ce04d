// Direct-mapped read cache, flushed after reset.
module icache(
  input clk, rst, flush, req, mem_ack,
  input [23:0] addr,
  input [31:0] mem_data,
  output [31:0] data,
  output hit, mem_req,
  output [23:0] mem_addr
);
reg [31:0] line [0:255];
reg [16:0] tag [0:63];
reg [5:0] sweep;
reg [1:0] st, word;
reg [31:0] misses; // read in simulation only
wire [5:0] set = addr[7:2];
assign hit = st == 1 && tag[set] == {1'b1, addr[23:8]};
assign data = line[addr[7:0]];
assign mem_req = st == 2;
assign mem_addr = {addr[23:2], word};
always @(posedge clk)
  if (rst) begin
    st <= 0; sweep <= 0; word <= 0; misses <= 0;
  end else case (st)
    0: begin
      tag[sweep] <= 0;
      sweep <= sweep + 1;
      if (sweep == 63) st <= 1;
    end
    1: if (flush) st <= 0;
    else if (req && !hit) begin
      st <= 2;
      misses <= misses + 1;
    end
    default: if (mem_ack) begin
      line[{set, word}] <= mem_data;
      word <= word + 1;
      if (word == 3) begin
        tag[set] <= {1'b1, addr[23:8]};
        st <= 1;
      end
    end
  endcase
endmodule
