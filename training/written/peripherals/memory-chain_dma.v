// DMA that follows a chain of four-word descriptors.
module chain_dma (
  input clk, rst, start, ack, err,
  input [31:0] first, rdata,
  output reg req, we,
  output reg [31:0] addr, buffer,
  output reg irq, failed
);
  localparam IDLE = 3'd0, FETCH = 3'd1, READ = 3'd2, WRITE = 3'd3, NEXT = 3'd4;
  reg [2:0] state, state_next;
  reg [31:0] desc, src, dst, link;
  reg [15:0] count;
  reg [1:0] word;
  reg want_irq, fixed_dst, step;

  always @(*) begin
    state_next = state;
    req = 0;
    we = 0;
    addr = src;
    step = 0;
    case (state)
      IDLE: if (start) state_next = FETCH;
      FETCH: begin
        req = 1;
        addr = desc + {word, 2'b00};
        if (ack && word == 3) state_next = count == 0 ? NEXT : READ;
      end
      READ: begin
        req = 1;
        if (ack) state_next = WRITE;
      end
      WRITE: begin
        req = 1;
        we = 1;
        addr = dst;
        step = ack;
        if (ack) state_next = count == 1 ? NEXT : READ;
      end
      default: state_next = link == 0 ? IDLE : FETCH;
    endcase
    if (req && err) state_next = IDLE;
  end

  always @(posedge clk) begin
    if (rst) begin
      state <= IDLE;
      word <= 0;
      irq <= 0;
      failed <= 0;
    end else begin
      state <= state_next;
      irq <= state == NEXT && want_irq;
      if (state == IDLE && start) begin
        desc <= first;
        word <= 0;
        failed <= 0;
      end
      if (req && err) failed <= 1;
      if (state == NEXT) desc <= link;
      if (state == FETCH && ack) begin
        word <= word + 1;
        case (word)
          0: src <= rdata;
          1: dst <= rdata;
          2: {want_irq, fixed_dst, count} <= rdata[17:0];
          3: link <= rdata;
        endcase
      end
      if (state == READ && ack) buffer <= rdata;
      if (step) begin
        src <= src + 4;
        if (!fixed_dst) dst <= dst + 4;
        count <= count - 1;
      end
    end
  end
endmodule
