// Locks to an MPEG transport stream, and checks one PID's continuity.
module ts_sync (
    input clk, rst, valid,
    input [7:0] data,
    input [12:0] wanted,
    output locked,
    output reg payload, discontinuity
);
    localparam HUNT = 2'd0, VERIFY = 2'd1, LOCK = 2'd2;
    reg [1:0] state, state_next;
    reg [7:0] pos;
    reg [2:0] score;
    reg [12:0] pid;
    reg [3:0] last_cc;
    reg score_inc, score_clr, primed, unit_start;
    wire sync = data == 8'h47;
    assign locked = state == LOCK;

    always @(*) begin
        state_next = state;
        score_inc = 0;
        score_clr = 0;
        if (valid && pos == 0) case (state)
            HUNT: begin
                score_clr = 1;
                if (sync) state_next = VERIFY;
            end
            VERIFY: if (!sync) state_next = HUNT;
            else if (score == 4) begin
                score_clr = 1;
                state_next = LOCK;
            end else score_inc = 1;
            default: if (sync) score_clr = 1;
            else if (score == 2) state_next = HUNT;
            else score_inc = 1;
        endcase
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= HUNT;
            pos <= 0;
            score <= 0;
        end else begin
            state <= state_next;
            if (score_clr) score <= 0;
            else if (score_inc) score <= score + 1;
            if (valid) pos <= (pos == 187 || state_next == HUNT) ? 0 : pos + 1;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            primed <= 0;
            payload <= 0;
            discontinuity <= 0;
        end else begin
            payload <= valid && locked && pos > 3 && pid == wanted;
            discontinuity <= 0;
            if (valid && locked) case (pos)
                1: begin
                    pid[12:8] <= data[4:0];
                    unit_start <= data[6];
                end
                2: pid[7:0] <= data;
                3: if (pid == wanted && pid != 13'h1fff && data[4]) begin
                    last_cc <= data[3:0];
                    primed <= 1;
                    discontinuity <= primed && data[3:0] != last_cc + 4'd1;
                end
                default: ;
            endcase
        end
    end
endmodule
