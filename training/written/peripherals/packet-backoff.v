// Half-duplex Ethernet: deferral, jam and truncated exponential backoff.
module backoff (
    input clk, rst_n, request, carrier, collision, frame_end,
    output reg grant, jam,
    output reg excessive, late
);
    localparam DEFER = 2'd0, SEND = 2'd1, JAM = 2'd2, WAIT = 2'd3;
    reg [1:0] state, state_next;
    reg [9:0] random, slots;
    reg [7:0] t;
    reg [4:0] attempts;
    reg t_clr, draw;
    wire [9:0] mask = attempts >= 10 ? 10'h3ff : (10'd2 << attempts) - 1;

    always @(*) begin
        state_next = state;
        grant = 0;
        jam = 0;
        t_clr = 0;
        draw = 0;
        case (state)
            DEFER: begin
                t_clr = carrier;
                if (request && t >= 24) begin
                    t_clr = 1;
                    state_next = SEND;
                end
            end
            SEND: begin
                grant = 1;
                t_clr = collision || frame_end;
                if (collision) state_next = JAM;
                else if (frame_end) state_next = DEFER;
            end
            JAM: begin
                jam = 1;
                if (t == 7) begin
                    draw = 1;
                    t_clr = 1;
                    state_next = (attempts == 15 || late) ? DEFER : WAIT;
                end
            end
            WAIT: begin
                t_clr = t == 127;
                if (slots == 0) state_next = DEFER;
            end
        endcase
    end

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            state <= DEFER;
            random <= 0;
            slots <= 0;
            t <= 0;
            attempts <= 0;
            excessive <= 0;
            late <= 0;
        end else begin
            state <= state_next;
            random <= {random[8:0], ~(random[9] ^ random[6])};
            if (t_clr) t <= 0;
            else if (t != 255) t <= t + 1;
            if (draw) begin
                slots <= random & mask;
                attempts <= attempts + 1;
                if (attempts == 15) excessive <= 1;
            end else if (state == WAIT && t_clr) slots <= slots - 1;
            if (grant && collision && t > 128) late <= 1;
            if (!request) begin
                attempts <= 0;
                excessive <= 0;
                late <= 0;
            end
        end
    end
endmodule
