// Sixteen-bit processor with a user mode, a base and limit, and traps.
module two_ring (
    input clk, rst, irq,
    input [15:0] din,
    output reg [11:0] addr,
    output reg we,
    output [15:0] dout
);
    localparam FETCH = 2'd0, EXEC = 2'd1, TRAP = 2'd2;
    reg [1:0] state, state_next, cause;
    reg [15:0] ir, acc;
    reg [11:0] pc, epc, base, limit;
    reg user;
    wire [3:0] op = ir[15:12];
    wire [11:0] arg = ir[11:0];
    wire illegal = user && op >= 12;
    wire outside = user && op < 4 && arg > limit;
    assign dout = acc;

    always @(*) begin
        state_next = state;
        we = 0;
        addr = pc;
        case (state)
            FETCH: state_next = (irq && user) ? TRAP : EXEC;
            EXEC: begin
                addr = arg;
                we = op == 1 && !outside;
                state_next = (illegal || outside || op == 11) ? TRAP : FETCH;
            end
            default: state_next = FETCH;
        endcase
        if (user) addr = addr + base;
    end

    always @(posedge clk) begin
        if (rst) begin
            state <= FETCH;
            pc <= 0;
            user <= 0;
            acc <= 0;
            cause <= 0;
        end else begin
            state <= state_next;
            case (state)
                FETCH: if (irq && user) cause <= 0;
                else begin
                    ir <= din;
                    pc <= pc + 1;
                end
                EXEC: if (illegal) cause <= 1;
                else if (outside) cause <= 2;
                else case (op)
                    0: acc <= din;
                    2: acc <= acc + din;
                    3: acc <= ~(acc & din);
                    4: acc <= arg;
                    5: pc <= arg;
                    6: if (acc == 0) pc <= arg;
                    7: acc <= acc >> 1;
                    11: cause <= 3;
                    12: base <= acc[11:0];
                    13: limit <= acc[11:0];
                    14: acc <= {cause, 2'b0, epc};
                    15: begin
                        pc <= acc[11:0];
                        user <= 1;
                    end
                    default: ;
                endcase
                default: begin
                    epc <= pc;
                    pc <= 12'h010;
                    user <= 0;
                end
            endcase
        end
    end
endmodule
