// S/PDIF transmitter for 48 kHz consumer audio.
module spdif_tx #(parameter COPY_OK = 1) (
    input clk, rst, cell_en, mute,
    input [23:0] left, right,
    output reg out, taken
);
    reg [5:0] half;
    reg [7:0] frame, preamble;
    reg [27:0] payload;
    reg channel, status;
    wire [23:0] sample = mute ? 24'd0 : channel ? right : left;

    always @(*) begin
        case (frame)
            2: status = COPY_OK;
            20: status = !channel;
            21: status = channel;
            25: status = 1;
            default: status = 0;
        endcase
        if (channel) preamble = 8'b10010110;
        else if (frame == 0) preamble = 8'b10011100;
        else preamble = 8'b10010011;
    end

    always @(posedge clk) begin
        if (rst) begin
            half <= 0;
            frame <= 0;
            channel <= 0;
        end else if (cell_en) begin
            half <= half + 1;
            if (half == 63) begin
                channel <= !channel;
                if (channel) frame <= frame == 191 ? 0 : frame + 1;
            end
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            out <= 0;
            taken <= 0;
            payload <= 0;
        end else begin
            taken <= cell_en && half == 7 && channel;
            if (cell_en) begin
                if (half < 8) begin
                    out <= out ^ preamble[7 - half[2:0]];
                    payload <= {^{status, mute, sample}, status, 1'b0, mute, sample};
                end else if (!half[0]) begin
                    out <= !out;
                end else begin
                    out <= out ^ payload[0];
                    payload <= payload >> 1;
                end
            end
        end
    end
endmodule
