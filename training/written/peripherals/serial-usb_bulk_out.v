// A bulk OUT endpoint: data toggle, NAK when full, and halt.
module usb_bulk_out #(parameter EP = 2) (
  input clk, rst_n, token, packet_end, crc_ok, byte_valid, release_buf, set_halt, clear_halt,
  input [3:0] pid, endpoint,
  output reg [3:0] reply,
  output reg reply_go, full,
  output reg [6:0] length,
  output store
);
  localparam OUT = 4'h1, DATA0 = 4'h3, DATA1 = 4'hb, ACK = 4'h2, NAK = 4'ha, STALL = 4'he;
  reg expecting, toggle, halted, babble;
  reg [9:0] timeout;
  reg [7:0] nak_count;
  assign store = expecting && byte_valid && !full && length < 66;

  always @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      expecting <= 0;
      toggle <= 0;
      halted <= 0;
      babble <= 0;
      timeout <= 0;
      nak_count <= 0;
      reply <= 0;
      reply_go <= 0;
      full <= 0;
      length <= 0;
    end else begin
      reply_go <= 0;
      if (release_buf) full <= 0;
      if (set_halt) halted <= 1;
      if (clear_halt) begin
        halted <= 0;
        toggle <= 0;
      end
      timeout <= (byte_valid || !expecting) ? 0 : timeout + 1;
      if (store) length <= length + 1;
      else if (expecting && byte_valid && !full) babble <= 1;
      if (token) begin
        expecting <= pid == OUT && endpoint == EP;
        babble <= 0;
        if (!full) length <= 0;
      end else if (timeout == 720) begin
        expecting <= 0;
      end else if (expecting && packet_end) begin
        expecting <= 0;
        if (crc_ok && !babble && (pid == DATA0 || pid == DATA1)) begin
          reply_go <= 1;
          if (halted) begin
            reply <= STALL;
          end else if (pid[3] != toggle) begin
            reply <= ACK;
          end else if (full) begin
            reply <= NAK;
            nak_count <= nak_count + 1;
          end else begin
            reply <= ACK;
            full <= 1;
            toggle <= !toggle;
            length <= length - 2;
          end
        end
      end
    end
  end
endmodule
