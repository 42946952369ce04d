// Half-precision adder that takes several cycles, with sticky flags.
module fp_add (
    input clk, rst, start, clear_flags,
    input [15:0] a, b,
    output reg [15:0] z,
    output reg done, invalid, overflow, inexact
);
    localparam IDLE = 3'd0, ALIGN = 3'd1, ADD = 3'd2, NORM = 3'd3, ROUND = 3'd4, PACK = 3'd5;
    reg [2:0] state;
    reg [14:0] ma, mb;
    reg [5:0] ea, eb;
    reg sign, subtract;
    wire [15:0] hi = a[14:0] >= b[14:0] ? a : b;
    wire [15:0] lo = a[14:0] >= b[14:0] ? b : a;

    always @(posedge clk) begin
        if (rst) begin
            state <= IDLE;
            done <= 0;
            invalid <= 0;
            overflow <= 0;
            inexact <= 0;
        end else begin
            done <= 0;
            if (clear_flags) {invalid, overflow, inexact} <= 0;
            case (state)
                IDLE: if (start) begin
                    sign <= hi[15];
                    subtract <= a[15] ^ b[15];
                    ma <= {1'b0, |hi[14:10], hi[9:0], 3'b0};
                    mb <= {1'b0, |lo[14:10], lo[9:0], 3'b0};
                    ea <= hi[14:10] == 0 ? 1 : hi[14:10];
                    eb <= lo[14:10] == 0 ? 1 : lo[14:10];
                    if (hi[14:10] != 31) state <= ALIGN;
                    else if (hi[9:0] != 0 || (a ^ b) == 16'h8000) begin
                        z <= 16'h7e00;
                        invalid <= 1;
                        done <= 1;
                    end else begin
                        z <= hi;
                        done <= 1;
                    end
                end
                ALIGN: if (ea == eb) state <= ADD;
                else begin
                    eb <= eb + 1;
                    mb <= {1'b0, mb[14:2], |mb[1:0]};
                end
                ADD: begin
                    ma <= subtract ? ma - mb : ma + mb;
                    state <= NORM;
                end
                NORM: if (ma[14]) begin
                    ma <= {1'b0, ma[14:2], |ma[1:0]};
                    ea <= ea + 1;
                end else if (!ma[13] && ea > 1) begin
                    ma <= ma << 1;
                    ea <= ea - 1;
                end else state <= ROUND;
                ROUND: begin
                    if (ma[2:0] != 0) inexact <= 1;
                    if (ma[2] && (ma[3] || ma[1:0] != 0)) ma <= ma + 8;
                    state <= PACK;
                end
                default: begin
                    if (ea + ma[14] >= 31) begin
                        z <= {sign, 15'h7c00};
                        overflow <= 1;
                    end else z <= {sign, ma[14:13] == 0 ? 5'd0 : ea[4:0] + ma[14], ma[12:3]};
                    done <= 1;
                    state <= IDLE;
                end
            endcase
        end
    end
endmodule
