// One channel of a programmable interval timer, written a byte at a time.
module pit (
    input clk, rst, tick, gate, wr, rd, control,
    input [7:0] din,
    output [7:0] dout,
    output reg out
);
    reg [15:0] reload, count, latch;
    reg [1:0] mode;
    reg wr_high, rd_high, latched, pending, running, gate_q, bcd;
    wire [15:0] shown = latched ? latch : count;
    assign dout = rd_high ? shown[15:8] : shown[7:0];

    always @(posedge clk or posedge rst) begin
        if (rst) begin
            reload <= 0;
            count <= 0;
            latch <= 0;
            mode <= 0;
            wr_high <= 0;
            rd_high <= 0;
            latched <= 0;
            pending <= 0;
            running <= 0;
            gate_q <= 0;
            bcd <= 0;
            out <= 0;
        end else begin
            if (tick) begin
                gate_q <= gate;
                if (mode == 1 ? gate && !gate_q : pending) begin
                    count <= reload;
                    pending <= 0;
                    running <= 1;
                    out <= mode[1];
                end else if (running && (gate || mode == 1)) begin
                    count <= count - 1;
                    case (mode)
                        2: begin
                            out <= count != 2;
                            if (count == 1) count <= reload;
                        end
                        3: if (count <= 2) begin
                            count <= reload;
                            out <= !out;
                        end else count <= count - 2;
                        default: if (count == 1) out <= 1;
                    endcase
                end
            end
            if (rd) begin
                rd_high <= !rd_high;
                if (rd_high) latched <= 0;
            end
            if (wr && control) begin
                if (din[5:4] == 0) begin
                    latch <= count;
                    latched <= 1;
                end else begin
                    {mode, bcd} <= din[2:0];
                    running <= 0;
                    wr_high <= 0;
                    rd_high <= 0;
                end
            end else if (wr) begin
                reload <= {din, reload[15:8]};
                wr_high <= !wr_high;
                pending <= wr_high;
            end
        end
    end
endmodule
