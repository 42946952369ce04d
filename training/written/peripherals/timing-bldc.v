// Six-step commutation with dead time, stall detection and a latched fault.
module bldc (
    input clk, rst_n, run, reverse, overcurrent,
    input [2:0] hall,
    input [9:0] duty,
    output reg [2:0] high, low,
    output reg fault
);
    reg [2:0] h0, h1, h2, top, bottom;
    reg [9:0] pwm;
    reg [4:0] dead;
    reg [23:0] stall;
    reg [3:0] trips;
    wire moved = h1 != h2;

    always @(*) begin
        case (h2)
            3'b001: {top, bottom} = 6'b001_010;
            3'b011: {top, bottom} = 6'b001_100;
            3'b010: {top, bottom} = 6'b010_100;
            3'b110: {top, bottom} = 6'b010_001;
            3'b100: {top, bottom} = 6'b100_001;
            3'b101: {top, bottom} = 6'b100_010;
            default: {top, bottom} = 0;
        endcase
    end

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            h0 <= 0;
            h1 <= 0;
            h2 <= 0;
            pwm <= 0;
            dead <= 0;
        end else begin
            h0 <= hall;
            h1 <= h0;
            h2 <= h1;
            pwm <= pwm == 999 ? 0 : pwm + 1;
            if (moved) dead <= 20;
            else if (dead != 0) dead <= dead - 1;
        end
    end

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            stall <= 0;
            trips <= 0;
            fault <= 0;
        end else if (!run) begin
            stall <= 0;
            trips <= 0;
            fault <= 0;
        end else begin
            stall <= moved ? 0 : stall + 1;
            if (pwm == 0) trips <= overcurrent ? trips + 1 : 0;
            if (trips == 8 || stall == 10000000 || top == 0) fault <= 1;
        end
    end

    always @(posedge clk) begin
        if (!run || fault || dead != 0) begin
            high <= 0;
            low <= 0;
        end else begin
            high <= (pwm < duty && !overcurrent) ? (reverse ? bottom : top) : 0;
            low <= reverse ? top : bottom;
        end
    end
endmodule
