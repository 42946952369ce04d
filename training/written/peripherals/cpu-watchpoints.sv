// Two watchpoints with a pass count, a chain and a lock.
module watchpoints (
    input logic clk, rst_n, we, debug_mode, access, store, resume,
    input logic [1:0] privilege,
    input logic [2:0] sel,
    input logic [31:0] wdata, addr,
    output logic halt,
    output logic [1:0] hit
);
    logic [31:0] match [2];
    logic [4:0] control [2];
    logic [7:0] passes;
    logic [1:0] now;
    logic locked, chain, armed, fire;

    always_comb begin
        for (int i = 0; i < 2; i++) begin
            now[i] = access && !debug_mode && control[i][store];
            if (control[i][4]) now[i] &= addr[31:8] == match[i][31:8];
            else now[i] &= addr == match[i];
            if (privilege == 2'b11) now[i] &= control[i][3];
            else now[i] &= control[i][2];
        end
        fire = chain ? armed && now[1] : |now;
    end

    always_ff @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            match <= '{default: 0};
            control <= '{default: 0};
            locked <= 0;
            chain <= 0;
        end else if (we && (debug_mode || !locked)) begin
            case (sel)
                0, 1: match[sel[0]] <= wdata;
                2, 3: control[sel[0]] <= wdata[4:0];
                4: begin
                    chain <= wdata[0];
                    if (debug_mode) locked <= wdata[31];
                end
                default: ;
            endcase
        end
    end

    always_ff @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            passes <= 0;
            armed <= 0;
            halt <= 0;
            hit <= 0;
        end else if (resume) begin
            armed <= 0;
            halt <= 0;
            hit <= 0;
        end else begin
            hit <= hit | now;
            if (now[0]) armed <= 1;
            if (we && sel == 5 && debug_mode) begin
                passes <= wdata[7:0];
            end else if (fire) begin
                if (passes == 0) halt <= 1;
                else passes <= passes - 1;
            end
        end
    end
endmodule
