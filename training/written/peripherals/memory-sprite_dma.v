// Halts a processor and copies a page to sprite memory when one address is written.
module sprite_dma (
  input clk, rst_n, cpu_write,
  input [15:0] cpu_addr,
  input [7:0] cpu_data, bus_in,
  output reg [15:0] bus_addr,
  output reg [7:0] bus_out,
  output reg bus_write, halt
);
  localparam TRIGGER = 16'hd014, PORT = 16'hd004;
  localparam IDLE = 2'd0, ALIGN = 2'd1, GET = 2'd2, PUT = 2'd3;
  reg [1:0] state, state_next;
  reg [7:0] page, offset, held;
  reg odd, offset_inc;
  wire kick = cpu_write && cpu_addr == TRIGGER;

  always @(*) begin
    state_next = state;
    bus_addr = cpu_addr;
    bus_out = cpu_data;
    bus_write = cpu_write;
    halt = 1;
    offset_inc = 0;
    case (state)
      IDLE: begin
        halt = 0;
        if (kick) state_next = ALIGN;
      end
      ALIGN: begin
        bus_write = 0;
        if (odd) state_next = GET;
      end
      GET: begin
        bus_addr = {page, offset};
        bus_write = 0;
        state_next = PUT;
      end
      PUT: begin
        bus_addr = PORT;
        bus_out = held;
        bus_write = 1;
        offset_inc = 1;
        state_next = offset == 8'd159 ? IDLE : GET;
      end
    endcase
  end

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= IDLE;
      page <= 0;
      offset <= 0;
      held <= 0;
      odd <= 0;
    end else begin
      state <= state_next;
      odd <= !odd;
      if (state == IDLE && kick) begin
        page <= cpu_data;
        offset <= 0;
      end
      if (state == GET) held <= bus_in;
      if (offset_inc) offset <= offset + 1;
    end
  end
endmodule
