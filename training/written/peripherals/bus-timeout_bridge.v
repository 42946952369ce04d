// Wishbone bridge that ends a hung cycle, logs it, and isolates a slave that keeps hanging.
module timeout_bridge #(parameter LIMIT = 200) (
    input clk, rst, m_stb, m_we, s_ack, clear,
    input [31:0] m_adr, s_dat,
    output reg s_stb, m_ack, m_err,
    output reg [31:0] m_dat, bad_adr,
    output reg logged, bad_we,
    output isolated
);
    localparam IDLE = 2'd0, WAIT = 2'd1, OKAY = 2'd2, ERROR = 2'd3;
    reg [1:0] state, state_next, strikes;
    reg [7:0] t;
    reg t_en;
    assign isolated = strikes == 3;

    always @(*) begin
        state_next = state;
        s_stb = 0;
        m_ack = 0;
        m_err = 0;
        t_en = 0;
        case (state)
            IDLE: if (m_stb) state_next = isolated ? ERROR : WAIT;
            WAIT: begin
                s_stb = 1;
                t_en = 1;
                if (s_ack) state_next = OKAY;
                else if (t == LIMIT) state_next = ERROR;
            end
            OKAY: begin
                m_ack = 1;
                state_next = IDLE;
            end
            ERROR: begin
                m_err = 1;
                state_next = IDLE;
            end
        endcase
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= IDLE;
            t <= 0;
            m_dat <= 0;
        end else begin
            state <= state_next;
            t <= t_en ? t + 1 : 0;
            if (state_next == OKAY) m_dat <= s_dat;
            else if (state_next == ERROR) m_dat <= 32'hdeadbeef;
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            strikes <= 0;
            logged <= 0;
            bad_adr <= 0;
            bad_we <= 0;
        end else if (clear) begin
            strikes <= 0;
            logged <= 0;
        end else if (m_err) begin
            if (!isolated) strikes <= strikes + 1;
            if (!logged) begin
                logged <= 1;
                bad_adr <= m_adr;
                bad_we <= m_we;
            end
        end else if (m_ack) begin
            strikes <= 0;
        end
    end
endmodule
