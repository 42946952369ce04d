// Resets a PLL, waits for a steady lock, and releases three domains in turn.
module pll_start #(parameter SKIP_WAIT = 0) (
    input clk, locked, button_n,
    output reg pll_reset, use_backup,
    output reg [2:0] reset_n
);
    localparam RESET = 3'd0, WAIT = 3'd1, STEADY = 3'd2, RELEASE = 3'd3, RUN = 3'd4;
    reg [2:0] state = RESET, state_next;
    reg [7:0] por = 0;
    reg [15:0] t = 0;
    reg [2:0] attempts;
    reg [1:0] lock_s;
    reg [7:0] lock_losses;
    reg retry;
    wire rst = por != 8'hff;

    always @(posedge clk) begin
        lock_s <= {lock_s[0], locked};
        if (!button_n) por <= 0;
        else if (rst) por <= por + 1;
    end

    always @(*) begin
        state_next = state;
        pll_reset = 0;
        retry = 0;
        case (state)
            RESET: begin
                pll_reset = 1;
                if (t == 31) state_next = WAIT;
            end
            WAIT: if (use_backup) state_next = RELEASE;
            else if (lock_s[1]) state_next = STEADY;
            else if (t == 50000) begin
                retry = 1;
                state_next = RESET;
            end
            STEADY: if (!lock_s[1]) state_next = WAIT;
            else if (SKIP_WAIT || t == 1023) state_next = RELEASE;
            RELEASE: if (t == 48) state_next = RUN;
            default: if (!lock_s[1] && !use_backup) state_next = RESET;
        endcase
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= RESET;
            t <= 0;
            attempts <= 0;
            use_backup <= 0;
            reset_n <= 0;
            lock_losses <= 0;
        end else begin
            state <= state_next;
            t <= state == state_next ? t + 1 : 0;
            if (retry) attempts <= attempts + 1;
            if (attempts == 4) use_backup <= 1;
            if (state == RESET) reset_n <= 0;
            else if (state == RELEASE && t[3:0] == 15) reset_n <= {reset_n[1:0], 1'b1};
            if (state == RUN && state_next == RESET) lock_losses <= lock_losses + 1;
        end
    end
endmodule
