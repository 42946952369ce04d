// LIN slave: break, sync, protected identifier, data and checksum.
module lin_slave #(parameter ID = 6'h21) (
    input clk, rst, bit_tick, line, byte_valid,
    input [7:0] byte_in,
    output reg [31:0] signals,
    output reg update, bad_sum, asleep
);
    localparam WAIT = 3'd0, SYNC = 3'd1, PID = 3'd2, DATA = 3'd3, SUM = 3'd4;
    reg [2:0] state;
    reg [3:0] low_bits;
    reg [1:0] n;
    reg [7:0] sum;
    reg [31:0] buffer;
    reg [16:0] quiet;
    wire [8:0] added = sum + byte_in;
    wire p0 = ^(byte_in & 8'h17);
    wire p1 = ~^(byte_in & 8'h3a);

    always @(posedge clk) begin
        if (rst) begin
            low_bits <= 0;
            quiet <= 0;
            asleep <= 0;
        end else if (bit_tick) begin
            if (line) begin
                low_bits <= 0;
                if (quiet == 76800) asleep <= 1;
                else quiet <= quiet + 1;
            end else begin
                quiet <= 0;
                asleep <= 0;
                if (low_bits != 15) low_bits <= low_bits + 1;
            end
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= WAIT;
            update <= 0;
            bad_sum <= 0;
            signals <= 0;
        end else begin
            update <= 0;
            if (low_bits >= 11) state <= SYNC;
            else if (byte_valid) case (state)
                SYNC: state <= byte_in == 8'h55 ? PID : WAIT;
                PID: begin
                    n <= 0;
                    sum <= byte_in;
                    state <= byte_in == {p1, p0, ID} ? DATA : WAIT;
                end
                DATA: begin
                    buffer <= {byte_in, buffer[31:8]};
                    sum <= added[7:0] + added[8];
                    n <= n + 1;
                    if (n == 3) state <= SUM;
                end
                SUM: begin
                    state <= WAIT;
                    bad_sum <= byte_in != ~sum;
                    if (byte_in == ~sum) begin
                        signals <= buffer;
                        update <= 1;
                    end
                end
                default: state <= WAIT;
            endcase
        end
    end
endmodule
