// Fixed priority, but a master that has waited too long goes first.
module starvation (
    input logic clk, rst_n, req, gnt,
    output logic starved
);
    logic [5:0] age;
    assign starved = age == 48 && req;

    always_ff @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            age <= 0;
        end else if (gnt || !req) begin
            age <= 0;
        end else if (!starved) begin
            age <= age + 1;
        end
    end
endmodule

module aging_arbiter #(parameter bit PARK = 0) (
    input logic clk, rst_n, beat,
    input logic [3:0] req, lock,
    output logic [3:0] gnt,
    output logic busy
);
    logic [3:0] starved, pool, gnt_next;
    logic [4:0] beats;
    logic rearbitrate;
    assign busy = |(gnt & req);
    for (genvar i = 0; i < 4; i++) begin
        starvation watch (.clk, .rst_n, .req(req[i]), .gnt(gnt[i]), .starved(starved[i]));
    end

    always_comb begin
        gnt_next = gnt;
        pool = |starved ? starved : req;
        rearbitrate = !(|(gnt & req));
        if (beats == 16 && !(|(gnt & lock))) rearbitrate = 1;
        if (rearbitrate) begin
            casez (pool)
                4'b???1: gnt_next = 4'b0001;
                4'b??10: gnt_next = 4'b0010;
                4'b?100: gnt_next = 4'b0100;
                4'b1000: gnt_next = 4'b1000;
                default: gnt_next = PARK ? gnt : 4'b0000;
            endcase
        end
    end

    always_ff @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            gnt <= 0;
            beats <= 0;
        end else begin
            gnt <= gnt_next;
            if (rearbitrate) beats <= 0;
            else if (beat && beats != 16) beats <= beats + 1;
        end
    end
endmodule
