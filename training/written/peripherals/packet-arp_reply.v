// Answers ARP requests for one address.
module arp_reply #(parameter [47:0] MAC = 48'h02_00_5e_10_20_31, parameter [31:0] IP = 32'hc0a8_0164) (
    input clk, rst, rx_valid, tx_ready,
    input [7:0] rx,
    output reg tx_valid,
    output [7:0] tx
);
    reg [5:0] rn, tn;
    reg [47:0] peer_mac;
    reg [31:0] peer_ip;
    reg [23:0] recent;
    reg good, matched;
    wire [335:0] frame = {peer_mac, MAC, 16'h0806, 64'h0001_0800_0604_0002, MAC, IP, peer_mac, peer_ip};
    assign tx = frame[335 - 8 * tn -: 8];

    always @(posedge clk) begin
        if (rst) begin
            rn <= 0;
            good <= 0;
            matched <= 0;
        end else if (!rx_valid) begin
            rn <= 0;
            good <= !tx_valid;
            matched <= 0;
        end else begin
            recent <= {recent[15:0], rx};
            matched <= 0;
            if (rn != 63) rn <= rn + 1;
            case (rn)
                13: if ({recent[7:0], rx} != 16'h0806) good <= 0;
                17: if ({recent, rx} != 32'h0001_0800) good <= 0;
                21: if ({recent[7:0], rx} != 16'h0001) good <= 0;
                41: matched <= good && {recent, rx} == IP;
                default: ;
            endcase
        end
    end

    always @(posedge clk) begin
        if (rx_valid && good) begin
            if (rn >= 22 && rn < 28) begin
                peer_mac <= {peer_mac[39:0], rx};
            end
            if (rn >= 28 && rn < 32) begin
                peer_ip <= {peer_ip[23:0], rx};
            end
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            tx_valid <= 0;
            tn <= 0;
        end else if (matched) begin
            tx_valid <= 1;
            tn <= 0;
        end else if (tx_valid && tx_ready) begin
            if (tn == 41) begin
                tx_valid <= 0;
            end else begin
                tn <= tn + 1;
            end
        end
    end
endmodule
