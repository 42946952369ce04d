// Pads a message of bytes into 64-byte blocks for SHA-256.
module sha_pad (
    input clk, rst, valid, last, out_ready,
    input [7:0] data,
    output reg ready, out_valid,
    output reg [7:0] out,
    output block_end,
    output reg message_end
);
    localparam PASS = 2'd0, MARK = 2'd1, ZEROS = 2'd2, LENGTH = 2'd3;
    reg [1:0] state, state_next;
    reg [5:0] position;
    reg [63:0] bits;
    reg count_en, shift_en;
    wire beat = out_valid && out_ready;
    assign block_end = beat && position == 63;

    always @(*) begin
        state_next = state;
        ready = 0;
        out_valid = 1;
        out = 0;
        count_en = 0;
        shift_en = 0;
        message_end = 0;
        case (state)
            PASS: begin
                ready = out_ready;
                out_valid = valid;
                out = data;
                if (valid && out_ready) begin
                    count_en = 1;
                    if (last) state_next = MARK;
                end
            end
            MARK: begin
                out = 8'h80;
                if (out_ready) state_next = position == 55 ? LENGTH : ZEROS;
            end
            ZEROS: begin
                if (out_ready && position == 55) state_next = LENGTH;
            end
            LENGTH: begin
                out = bits[63:56];
                shift_en = out_ready;
                if (out_ready && position == 63) begin
                    message_end = 1;
                    state_next = PASS;
                end
            end
        endcase
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= PASS;
            position <= 0;
        end else begin
            state <= state_next;
            if (beat) position <= position + 1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            bits <= 0;
        end else if (count_en) begin
            bits <= bits + 8;
        end else if (shift_en) begin
            bits <= bits << 8;
        end
    end
endmodule
