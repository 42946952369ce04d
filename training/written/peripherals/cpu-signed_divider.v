// Non-restoring signed divider, with the two special cases answered at once.
module signed_divider (
    input clk, rst_n, start,
    input [15:0] a, b,
    output reg [15:0] q, r,
    output reg done
);
    localparam IDLE = 2'd0, LOOP = 2'd1, CORRECT = 2'd2, SIGN = 2'd3;
    reg [1:0] state, state_next;
    reg [16:0] p;
    reg [15:0] d;
    reg [3:0] count;
    reg neg_q, neg_r, load, shift;
    wire by_zero = b == 0;
    wire too_big = a == 16'h8000 && b == 16'hffff;
    wire [16:0] trial = p[16] ? {p[15:0], q[15]} + d : {p[15:0], q[15]} - d;

    always @(*) begin
        state_next = state;
        load = 0;
        shift = 0;
        case (state)
            IDLE: if (start) begin
                load = 1;
                if (!by_zero && !too_big) state_next = LOOP;
            end
            LOOP: begin
                shift = 1;
                if (count == 15) state_next = CORRECT;
            end
            CORRECT: state_next = SIGN;
            SIGN: state_next = IDLE;
        endcase
    end

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            state <= IDLE;
            count <= 0;
            done <= 0;
        end else begin
            state <= state_next;
            if (load) count <= 0;
            else if (shift) count <= count + 1;
            done <= state == SIGN || load && (by_zero || too_big);
        end
    end

    always @(posedge clk) begin
        if (load) begin
            q <= by_zero ? 16'hffff : a[15] ? -a : a;
            r <= by_zero ? a : 0;
            d <= b[15] ? -b : b;
            p <= 0;
            neg_q <= a[15] ^ b[15];
            neg_r <= a[15];
        end else if (shift) begin
            p <= trial;
            q <= {q[14:0], !trial[16]};
        end else if (state == CORRECT) begin
            r <= p[16] ? p[15:0] + d : p[15:0];
        end else if (state == SIGN) begin
            if (neg_q) q <= -q;
            if (neg_r) r <= -r;
        end
    end
endmodule
