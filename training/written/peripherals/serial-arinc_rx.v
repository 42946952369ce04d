// ARINC 429 receiver with a label filter.
module arinc_rx #(parameter GAP = 250, CHECK_SDI = 0) (
    input clk, rst, line_a, line_b, read,
    input [7:0] label,
    input [1:0] sdi,
    output reg [31:0] word,
    output reg full,
    output reg [2:0] errors
);
    reg [1:0] a, b;
    reg active_q;
    reg [8:0] nulls;
    reg [5:0] n;
    reg [31:0] shift;
    reg parity;
    wire active = a[1] ^ b[1];
    wire pulse = active && !active_q;
    wire gap = nulls == GAP;
    wire wanted = shift[7:0] == label && (!CHECK_SDI || shift[9:8] == sdi);

    always @(posedge clk) begin
        a <= {a[0], line_a};
        b <= {b[0], line_b};
        active_q <= active;
    end

    always @(posedge clk) begin
        if (rst) begin
            nulls <= 0;
        end else if (active) begin
            nulls <= 0;
        end else if (nulls <= GAP) begin
            nulls <= nulls + 1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            n <= 0;
            parity <= 0;
            shift <= 0;
        end else if (gap) begin
            n <= 0;
            parity <= 0;
        end else if (pulse) begin
            shift <= {a[1], shift[31:1]};
            parity <= parity ^ a[1];
            if (n != 63) n <= n + 1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            word <= 0;
            full <= 0;
            errors <= 0;
        end else begin
            if (read) begin
                full <= 0;
                errors <= 0;
            end
            if (gap && n != 0) begin
                if (n != 32) begin
                    errors[0] <= 1;
                end else if (!parity) begin
                    errors[1] <= 1;
                end else if (wanted) begin
                    word <= shift;
                    full <= 1;
                    if (full) errors[2] <= 1;
                end
            end
        end
    end
endmodule
