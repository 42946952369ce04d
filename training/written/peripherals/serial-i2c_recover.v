// Watches an SMBus for a stuck line, and clocks it free.
module i2c_recover #(parameter TIMEOUT = 35000, HALF = 5) (
    input clk, rst, scl, sda, retry,
    output reg scl_low, sda_low,
    output hold_master,
    output reg failed,
    output reg [3:0] recoveries
);
    localparam WATCH = 3'd0, LOW = 3'd1, HIGH = 3'd2, STOP1 = 3'd3, STOP2 = 3'd4, DEAD = 3'd5;
    reg [2:0] state, state_next;
    reg [15:0] timer;
    reg [3:0] pulses;
    reg timer_clr, pulse_inc;
    wire half = timer == HALF;
    assign hold_master = state != WATCH;

    always @(*) begin
        state_next = state;
        timer_clr = half;
        pulse_inc = 0;
        scl_low = 0;
        sda_low = 0;
        failed = 0;
        case (state)
            WATCH: begin
                timer_clr = scl && sda;
                if (timer == TIMEOUT) begin
                    timer_clr = 1;
                    state_next = scl ? LOW : DEAD;
                end
            end
            LOW: begin
                scl_low = 1;
                if (half) state_next = HIGH;
            end
            HIGH: if (half) begin
                pulse_inc = 1;
                if (sda) state_next = STOP1;
                else if (pulses == 8) state_next = DEAD;
                else state_next = LOW;
            end
            STOP1: begin
                scl_low = 1;
                sda_low = 1;
                if (half) state_next = STOP2;
            end
            STOP2: begin
                sda_low = 1;
                if (half) state_next = WATCH;
            end
            default: begin
                failed = 1;
                if (retry) state_next = WATCH;
            end
        endcase
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= WATCH;
            timer <= 0;
            pulses <= 0;
            recoveries <= 0;
        end else begin
            state <= state_next;
            timer <= timer_clr ? 16'd0 : timer + 16'd1;
            if (state == WATCH) pulses <= 0;
            else if (pulse_inc) pulses <= pulses + 1;
            if (state == STOP2 && half && recoveries != 15) recoveries <= recoveries + 1;
        end
    end
endmodule
