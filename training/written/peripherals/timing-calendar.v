// Calendar with month lengths and leap years.
module calendar(
  input clk, rst, midnight, load,
  input [18:0] value,
  output reg [6:0] year,
  output reg [3:0] month,
  output reg [4:0] day,
  output reg [2:0] weekday,
  output reg century
);
reg [4:0] days;
always @* begin
  case (month)
    2: days = year[1:0] == 0 ? 29 : 28;
    4, 6, 9, 11: days = 30;
    default: days = 31;
  endcase
end
always @(posedge clk or posedge rst) begin
  if (rst) begin
    year <= 0; month <= 1; day <= 1; weekday <= 6; century <= 0;
  end else if (load) begin
    {year, month, day, weekday} <= value;
    century <= 0;
  end else if (midnight) begin
    weekday <= weekday == 6 ? 0 : weekday + 1;
    day <= day + 1;
    if (day == days) begin
      day <= 1;
      month <= month + 1;
      if (month == 12) begin
        month <= 1;
        year <= year + 1;
        if (year == 99) begin
          year <= 0;
          century <= 1;
        end
      end
    end
  end
end
endmodule
