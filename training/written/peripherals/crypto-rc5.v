// RC5-16 with eight rounds, which expands its own key.
module rc5 (
    input clk, rst, new_key, start,
    input [63:0] key,
    input [31:0] din,
    output [31:0] dout,
    output ready
);
    localparam P = 16'hb7e1, Q = 16'h9e37;
    localparam NO_KEY = 3'd0, FILL = 3'd1, STIR = 3'd2, READY = 3'd3, ROUND = 3'd4;
    reg [2:0] state;
    reg [15:0] s [0:17];
    reg [63:0] l;
    reg [15:0] a, b;
    reg [4:0] i;
    reg [1:0] pass;

    function [15:0] rol(input [15:0] x, input [3:0] n);
        rol = (x << n) | (x >> (5'd16 - n));
    endfunction
    wire [15:0] a_mix = rol(s[i] + a + b, 3);
    wire [15:0] ab = a_mix + b;
    wire [15:0] b_mix = rol(l[15:0] + ab, ab[3:0]);
    assign ready = state == READY;
    assign dout = ready ? {b, a} : 0;

    always @(posedge clk) begin
        if (rst) begin
            state <= NO_KEY;
            i <= 0;
            pass <= 0;
        end else if (new_key) begin
            state <= FILL;
            i <= 0;
            pass <= 0;
            a <= P;
            l <= key;
        end else begin
            if (state != READY) i <= i == 17 ? 0 : i + 1;
            case (state)
                FILL: begin
                    s[i] <= a;
                    a <= a + Q;
                    if (i == 17) begin
                        a <= 0;
                        b <= 0;
                        state <= STIR;
                    end
                end
                STIR: begin
                    s[i] <= a_mix;
                    a <= a_mix;
                    b <= b_mix;
                    l <= {b_mix, l[63:16]};
                    if (i == 17) begin
                        pass <= pass + 1;
                        if (pass == 2) begin
                            a <= 0;
                            b <= 0;
                            state <= READY;
                        end
                    end
                end
                READY: if (start) begin
                    {b, a} <= din;
                    state <= ROUND;
                end
                ROUND: begin
                    a <= b;
                    b <= (i < 2 ? a : rol(a ^ b, b[3:0])) + s[i];
                    if (i == 17) state <= READY;
                end
                default: ;
            endcase
        end
    end
endmodule
