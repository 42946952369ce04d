// Power button and rail sequence of a board: a long press forces it off.
module atx_button (
    input clk, rst_n, ms, button_n, os_off, hot,
    input [2:0] good,
    output reg [2:0] rails,
    output reg cpu_reset_n, notify, led
);
    localparam OFF = 3'd0, RAMP = 3'd1, SETTLE = 3'd2, ON = 3'd3, DOWN = 3'd4, FAULT = 3'd5;
    reg [2:0] state;
    reg [7:0] history;
    reg [11:0] held;
    reg [9:0] t;
    reg pressed, pressed_q;
    wire press = pressed && !pressed_q;

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            history <= 0;
            held <= 0;
            pressed <= 0;
            pressed_q <= 0;
        end else if (ms) begin
            history <= {history[6:0], !button_n};
            if (history == 8'hff) pressed <= 1;
            else if (history == 8'h00) pressed <= 0;
            pressed_q <= pressed;
            if (!pressed) held <= 0;
            else if (held != 4000) held <= held + 1;
        end
    end

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            state <= OFF;
            t <= 0;
            rails <= 0;
            cpu_reset_n <= 0;
            notify <= 0;
            led <= 0;
        end else if (ms) begin
            t <= t + 1;
            notify <= press && state == ON;
            cpu_reset_n <= state == ON;
            led <= state == FAULT ? t[8] : state != OFF;
            case (state)
                OFF: if (press) begin
                    state <= RAMP;
                    t <= 0;
                end
                RAMP: if ((good & rails) == rails) begin
                    rails <= {rails[1:0], 1'b1};
                    t <= 0;
                    if (rails[2]) state <= SETTLE;
                end else if (t == 50) state <= FAULT;
                SETTLE: if (t == 100) state <= ON;
                ON: if (hot || good != 3'b111) state <= FAULT;
                else if (os_off || held == 4000) state <= DOWN;
                DOWN: if (t[2:0] == 7) begin
                    rails <= rails >> 1;
                    if (rails == 0) state <= OFF;
                end
                default: begin
                    rails <= 0;
                    if (held == 4000) state <= OFF;
                end
            endcase
        end
    end
endmodule
