// Takes an SD card from power-up to ready, in SPI mode.
module sd_init (
    input clk, rst, byte_done, cmd_done,
    input [7:0] r1,
    input [31:0] response,
    output reg cmd_go,
    output reg [5:0] index,
    output reg [31:0] argument,
    output reg high_capacity,
    output ready, error
);
    localparam CLOCKS = 4'd0, IDLE = 4'd1, VOLTAGE = 4'd2, APP = 4'd3, INIT = 4'd4, OCR = 4'd5, BLOCKLEN = 4'd6, READY = 4'd7, FAIL = 4'd8;
    reg [3:0] state, state_next;
    reg [9:0] tries;
    reg try_inc, try_clr, version2;
    assign ready = state == READY;
    assign error = state == FAIL;

    always @(*) begin
        state_next = state;
        cmd_go = 1;
        index = 0;
        argument = 0;
        try_inc = 0;
        try_clr = 0;
        case (state)
            CLOCKS: begin
                cmd_go = 0;
                try_inc = byte_done;
                if (tries == 10) begin
                    try_clr = 1;
                    state_next = IDLE;
                end
            end
            IDLE: if (cmd_done) begin
                try_inc = 1;
                if (r1 == 8'h01) state_next = VOLTAGE;
                else if (tries == 100) state_next = FAIL;
            end
            VOLTAGE: begin
                index = 8;
                argument = 32'h1aa;
                try_clr = 1;
                if (cmd_done) state_next = (r1[2] || response[11:0] == 12'h1aa) ? APP : FAIL;
            end
            APP: begin
                index = 55;
                if (cmd_done) state_next = INIT;
            end
            INIT: begin
                index = 41;
                try_inc = cmd_done;
                argument[30] = version2;
                if (cmd_done) state_next = r1 == 0 ? OCR : tries == 1000 ? FAIL : APP;
            end
            OCR: begin
                index = 58;
                if (cmd_done) state_next = response[30] ? READY : BLOCKLEN;
            end
            BLOCKLEN: begin
                index = 16;
                argument = 512;
                if (cmd_done) state_next = r1 == 0 ? READY : FAIL;
            end
            default: cmd_go = 0;
        endcase
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= CLOCKS;
            tries <= 0;
            version2 <= 0;
            high_capacity <= 0;
        end else begin
            state <= state_next;
            if (try_clr) tries <= 0;
            else if (try_inc) tries <= tries + 1;
            if (cmd_done && state == VOLTAGE) version2 <= !r1[2];
            if (cmd_done && state == OCR) high_capacity <= response[30];
        end
    end
endmodule
