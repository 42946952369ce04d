// Draws lines into a 320 by 240 frame buffer, and clears it.
module blitter (
    input clk, rst, draw, clear, grant,
    input [8:0] x0, y0, x1, y1,
    input [3:0] colour,
    output reg write,
    output [16:0] addr,
    output [3:0] pixel,
    output busy
);
    localparam IDLE = 2'd0, SETUP = 2'd1, LINE = 2'd2, CLEAR = 2'd3;
    reg [1:0] state, state_next;
    reg [8:0] x, y;
    reg signed [11:0] dx, dy, err;
    wire move_x = (err <<< 1) >= dy;
    wire move_y = (err <<< 1) <= dx;
    assign addr = {y, 8'd0} + {y, 6'd0} + x;
    assign pixel = state == CLEAR ? 4'd0 : colour;
    assign busy = state != IDLE;

    always @(*) begin
        state_next = state;
        write = 0;
        case (state)
            IDLE: if (clear) state_next = CLEAR;
            else if (draw) state_next = SETUP;
            SETUP: state_next = LINE;
            LINE: begin
                write = x < 320 && y < 240;
                if (grant && x == x1 && y == y1) state_next = IDLE;
            end
            CLEAR: begin
                write = 1;
                if (grant && x == 319 && y == 239) state_next = IDLE;
            end
        endcase
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= IDLE;
        end else begin
            state <= state_next;
        end
    end

    always @(posedge clk) begin
        case (state)
            IDLE: begin
                x <= 0;
                y <= 0;
                dx <= x1 > x0 ? x1 - x0 : x0 - x1;
                dy <= y1 > y0 ? y0 - y1 : y1 - y0;
            end
            SETUP: begin
                x <= x0;
                y <= y0;
                err <= dx + dy;
            end
            LINE: if (grant) begin
                if (move_x) x <= x1 > x0 ? x + 1 : x - 1;
                if (move_y) y <= y1 > y0 ? y + 1 : y - 1;
                err <= err + (move_x ? dy : 0) + (move_y ? dx : 0);
            end
            CLEAR: if (grant) begin
                x <= x == 319 ? 0 : x + 1;
                if (x == 319) y <= y + 1;
            end
        endcase
    end
endmodule
