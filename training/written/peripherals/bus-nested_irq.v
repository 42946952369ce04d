// Eight interrupts with nesting, written to with a key in the upper half.
module nested_irq (
    input clk, rst_n, we, taken, returned, nmi_pin,
    input [1:0] addr,
    input [31:0] wdata,
    input [7:0] lines,
    output request,
    output reg nmi, reset_request,
    output [7:0] vector,
    output reg [7:0] rdata
);
    reg [7:0] enable, pending, active, lines_q;
    reg [4:0] base;
    reg [3:0] best, running;
    reg nmi_q;
    integer i;
    assign request = best < running;
    assign vector = {base, best[2:0]};

    always @(*) begin
        best = 8;
        running = 8;
        for (i = 7; i >= 0; i = i - 1) begin
            if (pending[i] && enable[i]) best = i;
            if (active[i]) running = i;
        end
    end

    always @(*) begin
        case (addr)
            0: rdata = enable;
            1: rdata = pending;
            2: rdata = active;
            3: rdata = {base, 3'b0};
        endcase
    end

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            enable <= 0;
            base <= 0;
            reset_request <= 0;
        end else if (we) begin
            if (addr == 0) enable <= wdata[7:0];
            if (addr == 3 && wdata[31:16] == 16'h5afe) begin
                base <= wdata[7:3];
                if (wdata[0]) reset_request <= 1;
            end
        end
    end

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            pending <= 0;
            active <= 0;
            lines_q <= 0;
            nmi_q <= 0;
            nmi <= 0;
        end else begin
            lines_q <= lines;
            nmi_q <= nmi_pin;
            pending <= (pending & ~((we && addr == 1) ? wdata[7:0] : 8'd0)) | (lines & ~lines_q);
            if (nmi_pin && !nmi_q) nmi <= 1;
            if (taken && nmi) begin
                nmi <= 0;
            end else if (taken && request) begin
                pending[best[2:0]] <= 0;
                active[best[2:0]] <= 1;
            end else if (returned) begin
                active <= active & (active - 1);
            end
        end
    end
endmodule
