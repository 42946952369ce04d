// One Serial Wire Debug transfer, with retries on WAIT.
module swd_host (
  input logic clk, rst_n, start, ap, read, swdio_i,
  input logic [1:0] addr,
  input logic [31:0] wdata,
  output logic swdio_o, drive, done, fault,
  output logic [31:0] rdata
);
  typedef enum logic [2:0] {Idle, Request, Turn, Ack, Back, Data, Finish} state_e;
  state_e state, state_next;
  logic [5:0] n;
  logic [2:0] ack;
  logic [3:0] retries;
  logic [7:0] header;
  logic [32:0] word;
  logic again;
  assign header = {2'b10, ^{addr, read, ap}, addr, read, ap, 1'b1};
  assign rdata = word[31:0];

  always_comb begin
    state_next = state;
    drive = 0;
    swdio_o = 0;
    done = 0;
    again = 0;
    unique case (state)
      Idle: if (start) state_next = Request;
      Request: begin
        drive = 1;
        swdio_o = header[n[2:0]];
        if (n == 7) state_next = Turn;
      end
      Turn: state_next = Ack;
      Ack: if (n == 2) state_next = (read && ack[2:1] == 2'b01) ? Data : Back;
      Back: begin
        again = ack == 3'b010 && retries < 10;
        state_next = again ? Request : ack == 3'b001 ? Data : Finish;
      end
      Data: begin
        drive = !read;
        swdio_o = word[0];
        if (n == 32) state_next = Finish;
      end
      default: begin
        done = 1;
        state_next = Idle;
      end
    endcase
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= Idle;
      n <= 0;
      ack <= 0;
      retries <= 0;
      word <= 0;
      fault <= 0;
    end else begin
      state <= state_next;
      n <= state == state_next ? n + 1 : 0;
      if (state == Idle && start) begin
        retries <= 0;
        fault <= 0;
        word <= {^wdata, wdata};
      end
      if (again) retries <= retries + 1;
      if (state == Ack) ack <= {swdio_i, ack[2:1]};
      if (state == Data) word <= {swdio_i, word[32:1]};
      if (done && (ack != 3'b001 || read && ^word)) fault <= 1;
    end
  end
endmodule
