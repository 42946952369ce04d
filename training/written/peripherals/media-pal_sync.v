// Composite sync for 625 interlaced lines, at 13.5 MHz.
module pal_sync (
    input clk, rst,
    output reg sync_n, burst, active, field,
    output reg [9:0] x, line
);
    localparam NORMAL = 2'd0, EQUALISE = 2'd1, BROAD = 2'd2, NONE = 2'd3;
    reg [1:0] pulse;
    reg [7:0] frames;
    wire second_half = x >= 432;
    wire [9:0] offset = second_half ? x - 432 : x;
    wire [10:0] half = {line, second_half};

    always @(posedge clk) begin
        if (rst) begin
            x <= 0;
            line <= 1;
            frames <= 0;
        end else if (x == 863) begin
            x <= 0;
            if (line == 625) begin
                line <= 1;
                frames <= frames + 1;
            end else begin
                line <= line + 1;
            end
        end else begin
            x <= x + 1;
        end
    end

    always @(*) begin
        if (half <= 6 || (half >= 627 && half <= 631)) pulse = BROAD;
        else if (half <= 11 || half >= 1247) pulse = EQUALISE;
        else if (half >= 622 && half <= 636) pulse = EQUALISE;
        else if (second_half) pulse = NONE;
        else pulse = NORMAL;
    end

    always @(posedge clk) begin
        if (rst) begin
            sync_n <= 1;
            burst <= 0;
            active <= 0;
            field <= 0;
        end else begin
            case (pulse)
                NORMAL: sync_n <= offset >= 63;
                EQUALISE: sync_n <= offset >= 32;
                BROAD: sync_n <= offset >= 369;
                NONE: sync_n <= 1;
            endcase
            burst <= pulse == NORMAL && x >= 76 && x < 106;
            field <= half >= 627;
            if (x == 142) begin
                active <= (line >= 23 && line <= 310) || (line >= 336 && line <= 622);
            end else if (x == 844) begin
                active <= 0;
            end
        end
    end
endmodule
