// PDM microphone: a third-order CIC filter, DC removal and a start-up mute.
module pdm_mic (
    input clk, rst_n, pdm, clear_clip,
    output mic_clk,
    output reg [15:0] pcm,
    output reg valid, clipped
);
    reg [3:0] div;
    reg [5:0] decimate;
    reg [9:0] warm;
    reg signed [19:0] i1, i2, i3, d1, d2, d3;
    reg signed [27:0] dc;
    wire signed [19:0] c1 = i3 - d1;
    wire signed [19:0] c2 = c1 - d2;
    wire signed [19:0] c3 = c2 - d3;
    wire signed [19:0] ac = c3 - (dc >>> 8);
    wire sample = div == 7;
    wire dump = sample && decimate == 63;
    assign mic_clk = div[3];

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            div <= 0;
            decimate <= 0;
            i1 <= 0;
            i2 <= 0;
            i3 <= 0;
        end else begin
            div <= div + 1;
            if (sample) begin
                decimate <= decimate + 1;
                i1 <= pdm ? i1 + 1 : i1 - 1;
                i2 <= i2 + i1;
                i3 <= i3 + i2;
            end
        end
    end

    always @(posedge clk or negedge rst_n) begin
        if (!rst_n) begin
            d1 <= 0;
            d2 <= 0;
            d3 <= 0;
            dc <= 0;
            warm <= 0;
            pcm <= 0;
            valid <= 0;
            clipped <= 0;
        end else begin
            valid <= dump;
            if (clear_clip) clipped <= 0;
            if (dump) begin
                d1 <= i3;
                d2 <= c1;
                d3 <= c2;
                dc <= dc + ac;
                if (warm < 480) begin
                    warm <= warm + 1;
                    pcm <= 0;
                end else if (ac[19:17] == 3'b000 || ac[19:17] == 3'b111) begin
                    pcm <= ac[17:2];
                end else begin
                    pcm <= ac[19] ? 16'h8000 : 16'h7fff;
                    clipped <= 1;
                end
            end
        end
    end
endmodule
