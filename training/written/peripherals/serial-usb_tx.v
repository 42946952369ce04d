// USB packet transmitter: sync, bit stuffing, NRZI and end of packet.
module usb_tx (
    input clk, rst, bit_en, valid,
    input [7:0] data,
    output reg ready, oe,
    output dp, dn
);
    localparam IDLE = 3'd0, DATA = 3'd1, EOP1 = 3'd2, EOP2 = 3'd3, JAY = 3'd4;
    reg [2:0] state, state_next, nbit, ones;
    reg [7:0] shift;
    reg level, se0, load_sync, advance;
    wire stuff = ones == 6;
    assign dp = level & ~se0;
    assign dn = ~level & ~se0;

    always @(*) begin
        state_next = state;
        ready = 0;
        load_sync = 0;
        advance = 0;
        if (bit_en) case (state)
            IDLE: if (valid) begin
                load_sync = 1;
                state_next = DATA;
            end
            DATA: if (!stuff) begin
                advance = 1;
                if (nbit == 7) begin
                    ready = valid;
                    if (!valid) state_next = EOP1;
                end
            end
            EOP1: if (!stuff) state_next = EOP2;
            EOP2: state_next = JAY;
            default: state_next = IDLE;
        endcase
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= IDLE;
            nbit <= 0;
            shift <= 0;
        end else begin
            state <= state_next;
            if (load_sync) shift <= 8'h80;
            else if (ready) shift <= data;
            else if (advance) shift <= shift >> 1;
            if (advance) nbit <= nbit + 1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            ones <= 0;
            level <= 1;
            se0 <= 0;
            oe <= 0;
        end else if (bit_en) begin
            oe <= state != IDLE;
            se0 <= (state == EOP1 && !stuff) || state == EOP2;
            if (stuff || (state == DATA && !shift[0])) begin
                level <= !level;
                ones <= 0;
            end else if (state == DATA) begin
                ones <= ones + 1;
            end else begin
                level <= 1;
                ones <= 0;
            end
        end
    end
endmodule
