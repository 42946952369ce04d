// Two token buckets colour packets green, yellow or red.
module bucket (
    input logic clk, rst_n, refill, spend,
    input logic [7:0] rate,
    input logic [15:0] depth,
    input logic [10:0] size,
    output logic enough
);
    logic [15:0] tokens;
    logic [16:0] sum;
    assign enough = tokens >= size;

    always_comb begin
        sum = tokens;
        if (spend) sum = sum - size;
        if (refill) sum = sum + rate;
    end

    always_ff @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            tokens <= 0;
        end else begin
            tokens <= sum > depth ? depth : sum[15:0];
        end
    end
endmodule

module policer #(parameter bit COLOUR_AWARE = 0) (
    input logic clk, rst_n, packet, clear,
    input logic [1:0] colour_in,
    input logic [10:0] size,
    input logic [7:0] cir, pir,
    input logic [15:0] cbs, pbs,
    output logic [1:0] colour,
    output logic [23:0] reds
);
    logic [6:0] div;
    logic c_ok, p_ok, red, yellow, refill;
    assign refill = div == 124;
    assign red = !p_ok || (COLOUR_AWARE && colour_in == 2);
    assign yellow = !c_ok || (COLOUR_AWARE && colour_in == 1);
    bucket committed (.clk, .rst_n, .refill, .spend(packet && !red && !yellow), .rate(cir), .depth(cbs), .size, .enough(c_ok));
    bucket peak (.clk, .rst_n, .refill, .spend(packet && !red), .rate(pir), .depth(pbs), .size, .enough(p_ok));

    always_ff @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            div <= 0;
            colour <= 0;
            reds <= 0;
        end else begin
            div <= refill ? 0 : div + 1;
            if (packet) begin
                if (red) colour <= 2;
                else if (yellow) colour <= 1;
                else colour <= 0;
            end
            if (clear) reds <= 0;
            else if (packet && red) reds <= reds + 1;
        end
    end
endmodule
