// Reset, NMI, IRQ and BRK entry of an eight-bit processor.
module vectors (
    input clk, rst_n, boundary, brk, nmi_n, irq_n, cli,
    input [15:0] pc,
    input [7:0] flags, din,
    output reg [15:0] addr, target,
    output reg [7:0] dout,
    output reg we, jump, masked
);
    localparam RUN = 3'd0, PUSH_H = 3'd1, PUSH_L = 3'd2, PUSH_P = 3'd3, VEC_L = 3'd4, VEC_H = 3'd5, GO = 3'd6;
    reg [2:0] state, state_next;
    reg [7:0] sp;
    reg [1:0] kind;
    reg nmi_q, nmi_seen, software;

    always @(*) begin
        state_next = state;
        we = 0;
        jump = 0;
        dout = 0;
        addr = {8'h01, sp};
        case (state)
            RUN: if (boundary && (nmi_seen || brk || !irq_n && !masked)) state_next = PUSH_H;
            PUSH_H: begin
                dout = pc[15:8];
                we = 1;
                state_next = PUSH_L;
            end
            PUSH_L: begin
                dout = pc[7:0];
                we = 1;
                state_next = PUSH_P;
            end
            PUSH_P: begin
                dout = {flags[7:6], 1'b1, software, flags[3], masked, flags[1:0]};
                we = 1;
                state_next = VEC_L;
            end
            VEC_L: begin
                addr = {13'h1fff, kind, 1'b0};
                state_next = VEC_H;
            end
            VEC_H: begin
                addr = {13'h1fff, kind, 1'b1};
                state_next = GO;
            end
            default: begin
                jump = 1;
                state_next = RUN;
            end
        endcase
    end

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            state <= VEC_L;
            kind <= 2;
            sp <= 8'hfd;
            masked <= 1;
            nmi_q <= 1;
            nmi_seen <= 0;
            software <= 0;
            target <= 0;
        end else begin
            state <= state_next;
            nmi_q <= nmi_n;
            if (state == RUN) begin
                kind <= nmi_seen ? 1 : 3;
                software <= brk;
            end
            if (we) sp <= sp - 1;
            if (state == VEC_L) target[7:0] <= din;
            if (state == VEC_H) target[15:8] <= din;
            if (jump) masked <= 1;
            else if (cli) masked <= 0;
            if (nmi_q && !nmi_n) nmi_seen <= 1;
            else if (jump && kind == 1) nmi_seen <= 0;
        end
    end
endmodule
