// Holds interrupts back until enough packets have come, or enough time has passed.
module irq_coalesce (
    input logic clk, rst_n, packet, urgent, we, acknowledge,
    input logic [1:0] addr,
    input logic [15:0] wdata,
    output logic irq,
    output logic [7:0] batch
);
    typedef enum logic [1:0] {Empty, Gather, Raise, Rest} state_e;
    state_e state, state_next;
    logic [7:0] count, threshold;
    logic [15:0] timer, delay, rest;
    logic [6:0] prescale;
    logic timer_clr, capture;

    always_comb begin
        state_next = state;
        timer_clr = 0;
        capture = 0;
        irq = 0;
        unique case (state)
            Empty: begin
                timer_clr = 1;
                if (count != 0) state_next = Gather;
            end
            Gather: if (urgent || count >= threshold || timer >= delay) begin
                capture = 1;
                state_next = Raise;
            end
            Raise: begin
                irq = 1;
                timer_clr = 1;
                if (acknowledge) state_next = Rest;
            end
            Rest: if (timer >= rest) state_next = Empty;
        endcase
    end

    always_ff @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            threshold <= 16;
            delay <= 50;
            rest <= 10;
        end else if (we) begin
            case (addr)
                0: threshold <= wdata[7:0];
                1: delay <= wdata;
                default: rest <= wdata;
            endcase
        end
    end

    always_ff @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            state <= Empty;
            count <= 0;
            timer <= 0;
            prescale <= 0;
            batch <= 0;
        end else begin
            state <= state_next;
            prescale <= prescale == 99 ? 0 : prescale + 1;
            if (timer_clr) timer <= 0;
            else if (prescale == 0) timer <= timer + 1;
            if (capture) begin
                batch <= count;
                count <= packet;
            end else if (packet && count != 255) count <= count + 1;
        end
    end
endmodule
