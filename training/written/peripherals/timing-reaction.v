// Reaction timer: a random wait, a lamp, and milliseconds in BCD.
module reaction (
    input clk, rst, start, stop,
    output reg lamp,
    output reg [15:0] display
);
    localparam IDLE = 3'd0, WAIT = 3'd1, TIME = 3'd2, SHOW = 3'd3, EARLY = 3'd4;
    reg [2:0] state, state_next;
    reg [16:0] div;
    reg [12:0] delay;
    reg [11:0] random = 1;
    reg [3:0] d0, d1, d2;
    reg clear, count;
    wire ms = div == 99999;

    always @(posedge clk) begin
        random <= {random[10:0], ^(random & 12'h829)};
        div <= (rst || ms) ? 0 : div + 1;
    end

    always @(*) begin
        state_next = state;
        lamp = 0;
        clear = 0;
        count = 0;
        display = {4'd0, d2, d1, d0};
        case (state)
            WAIT: if (stop) state_next = EARLY;
            else if (delay == 0) state_next = TIME;
            TIME: begin
                lamp = 1;
                if (stop || {d2, d1, d0} == 12'h999) state_next = SHOW;
                else count = ms;
            end
            default: begin
                if (state == EARLY) display = 16'h9999;
                if (start) begin
                    clear = 1;
                    state_next = WAIT;
                end
            end
        endcase
    end

    always @(posedge clk or posedge rst) begin
        if (rst) begin
            state <= IDLE;
        end else begin
            state <= state_next;
        end
    end

    always @(posedge clk) begin
        if (clear) delay <= 13'd2000 + random;
        else if (ms && delay != 0) delay <= delay - 1;
        if (clear || rst) begin
            d0 <= 0;
            d1 <= 0;
            d2 <= 0;
        end else if (count) begin
            d0 <= d0 == 9 ? 0 : d0 + 1;
            if (d0 == 9) d1 <= d1 == 9 ? 0 : d1 + 1;
            if (d0 == 9 && d1 == 9) d2 <= d2 + 1;
        end
    end
endmodule
