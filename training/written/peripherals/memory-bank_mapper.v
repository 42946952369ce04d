// Cartridge mapper: ROM and RAM banks, a RAM enable code and a scanline interrupt.
module bank_mapper (
    input clk, rst, write, scanline,
    input [15:0] addr,
    input [7:0] data,
    output reg [20:0] rom_addr,
    output [14:0] ram_addr,
    output ram_cs,
    output reg irq
);
    reg [6:0] rom_bank;
    reg [1:0] ram_bank;
    reg [7:0] reload, lines;
    reg ram_on, irq_on, boot_off;
    assign ram_cs = ram_on && addr[15:13] == 3'b101;
    assign ram_addr = {ram_bank, addr[12:0]};

    always @(*) begin
        if (!boot_off && addr < 16'h0100) rom_addr = {13'h1fff, addr[7:0]};
        else if (!addr[14]) rom_addr = {7'd0, addr[13:0]};
        else rom_addr = {rom_bank, addr[13:0]};
    end

    always @(posedge clk) begin
        if (rst) begin
            rom_bank <= 1;
            ram_bank <= 0;
            reload <= 0;
            ram_on <= 0;
            irq_on <= 0;
            boot_off <= 0;
        end else if (write) begin
            casez (addr[15:12])
                4'b000?: ram_on <= data[3:0] == 4'ha;
                4'b001?: begin
                    if (data[6:0] == 0) rom_bank <= 1;
                    else rom_bank <= data[6:0];
                end
                4'b010?: ram_bank <= data[1:0];
                4'b0110: reload <= data;
                4'b0111: irq_on <= data[0];
                default: begin
                    if (addr == 16'hff50 && data[0]) boot_off <= 1;
                end
            endcase
        end
    end

    always @(posedge clk) begin
        if (rst) begin
            lines <= 0;
            irq <= 0;
        end else if (!irq_on) begin
            lines <= reload;
            irq <= 0;
        end else if (scanline) begin
            if (lines == 0) begin
                lines <= reload;
                irq <= 1;
            end else begin
                lines <= lines - 1;
            end
        end
    end
endmodule
