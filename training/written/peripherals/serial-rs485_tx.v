// RS-485 transmitter with nine-bit addressing and driver turn-around times.
module rs485_tx #(parameter DIV = 434, LEAD = 2, TAIL = 3) (
    input clk, rst, send, is_address, echo,
    input [7:0] data,
    output reg de, txd, collision,
    output ready
);
    localparam OFF = 2'd0, SETUP = 2'd1, SHIFT = 2'd2, HOLD = 2'd3;
    reg [1:0] state, state_next;
    reg [8:0] baud;
    reg [3:0] n;
    reg [10:0] frame;
    reg n_clr, load;
    reg [15:0] frames_sent;
    wire tick = baud == DIV - 1;
    assign ready = state == OFF || state == HOLD;

    always @(*) begin
        state_next = state;
        n_clr = 0;
        load = 0;
        case (state)
            OFF: if (send) begin
                load = 1;
                n_clr = 1;
                state_next = SETUP;
            end
            SETUP: if (n == LEAD) begin
                n_clr = 1;
                state_next = SHIFT;
            end
            SHIFT: if (n == 11) begin
                n_clr = 1;
                state_next = HOLD;
            end
            HOLD: if (send) begin
                load = 1;
                n_clr = 1;
                state_next = SHIFT;
            end else if (n == TAIL) state_next = OFF;
        endcase
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= OFF;
            baud <= 0;
            n <= 0;
            de <= 0;
            txd <= 1;
            collision <= 0;
            frames_sent <= 0;
        end else begin
            state <= state_next;
            baud <= (tick || load) ? 0 : baud + 1;
            if (n_clr) n <= 0;
            else if (tick) n <= n + 1;
            de <= state != OFF;
            txd <= state == SHIFT ? frame[0] : 1'b1;
            if (load) begin
                frame <= {1'b1, is_address, data, 1'b0};
                collision <= 0;
                frames_sent <= frames_sent + 1;
            end else if (state == SHIFT && tick) frame <= {1'b1, frame[10:1]};
            if (state == SHIFT && baud == DIV / 2 && echo != txd) collision <= 1;
        end
    end
endmodule
