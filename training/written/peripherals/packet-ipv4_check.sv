// Checks an IPv4 header, sixteen bits at a time.
module ipv4_check (
  input logic clk, rst_n, valid, first,
  input logic [15:0] word,
  input logic [31:0] own,
  output logic accept, drop,
  output logic [7:0] protocol,
  output logic [15:0] length, dropped
);
  logic [4:0] n, last;
  logic [15:0] sum, ident;
  logic [16:0] wide;
  logic [31:0] dest;
  logic busy, bad, finish;
  assign wide = sum + word;

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      n <= 0;
      last <= 0;
      sum <= 0;
      ident <= 0;
      dest <= 0;
      busy <= 0;
      bad <= 0;
      finish <= 0;
      protocol <= 0;
      length <= 0;
    end else begin
      finish <= 0;
      if (valid && first) begin
        n <= 1;
        sum <= word;
        busy <= 1;
        last <= {word[11:8], 1'b0} - 1;
        bad <= word[15:12] != 4 || word[11:8] < 5;
      end else if (valid && busy) begin
        n <= n + 1;
        sum <= wide[15:0] + 16'(wide[16]);
        case (n)
          1: begin
            length <= word;
            if (word < 20 || word > 1500) bad <= 1;
          end
          2: ident <= word;
          3: if (word[13:0] != 0) bad <= 1;
          4: begin
            protocol <= word[7:0];
            if (word[15:8] == 0) bad <= 1;
          end
          8: dest[31:16] <= word;
          9: dest[15:0] <= word;
          default: ;
        endcase
        if (n == last) begin
          busy <= 0;
          finish <= 1;
        end
      end
    end
  end

  always_comb begin
    accept = 0;
    drop = 0;
    if (finish) begin
      if (!bad && sum == 16'hffff && (dest == own || &dest || dest[31:28] == 4'he)) accept = 1;
      else drop = 1;
    end
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      dropped <= 0;
    end else if (drop && dropped != '1) begin
      dropped <= dropped + 1;
    end
  end
endmodule
