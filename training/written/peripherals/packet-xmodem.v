// XMODEM receiver that writes blocks to memory.
module xmodem (
    input clk, rst, second, rx_valid,
    input [7:0] rx,
    output reg [7:0] tx,
    output reg tx_go,
    output we, finished,
    output [14:0] addr
);
    localparam SOH = 8'h01, EOT = 8'h04, ACK = 8'h06, NAK = 8'h15, CAN = 8'h18;
    localparam HEAD = 3'd0, NUM = 3'd1, INV = 3'd2, DATA = 3'd3, SUM = 3'd4, DONE = 3'd5, ABORT = 3'd6;
    reg [2:0] state, state_next;
    reg [7:0] block, number, sum;
    reg [6:0] n;
    reg [3:0] errors;
    reg [1:0] silence;
    reg accept, reject;
    assign we = state == DATA && rx_valid && number == block;
    assign addr = {block - 8'd1, n};
    assign finished = state == DONE;

    always @(*) begin
        state_next = state;
        accept = 0;
        reject = 0;
        if (rx_valid) case (state)
            HEAD: if (rx == SOH) state_next = NUM;
            else if (rx == EOT) begin
                accept = 1;
                state_next = DONE;
            end else if (rx == CAN) state_next = ABORT;
            NUM: state_next = INV;
            INV: state_next = rx == ~number ? DATA : HEAD;
            DATA: if (n == 127) state_next = SUM;
            SUM: begin
                accept = rx == sum;
                reject = !accept;
                state_next = HEAD;
            end
            default: ;
        endcase
        else if (silence == 3 && state < DONE) begin
            reject = 1;
            state_next = HEAD;
        end
        if (errors == 10) state_next = ABORT;
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= HEAD;
            block <= 1;
            errors <= 0;
            silence <= 0;
            tx_go <= 0;
        end else begin
            state <= state_next;
            tx_go <= accept | reject;
            tx <= accept ? ACK : NAK;
            if (rx_valid || reject) silence <= 0;
            else if (second) silence <= silence + 1;
            if (rx_valid && state == NUM) begin
                number <= rx;
                n <= 0;
                sum <= 0;
            end
            if (rx_valid && state == DATA) begin
                n <= n + 1;
                sum <= sum + rx;
            end
            if (accept) begin
                errors <= 0;
                if (number == block) block <= block + 1;
            end else if (reject) errors <= errors + 1;
        end
    end
endmodule
