// USB device states: bus reset, suspend and remote wake-up, at 12 MHz.
module usb_bus_state (
  input logic clk, rst_n, vbus, dp, dn, wake, wake_allowed, set_address, set_config,
  input logic [6:0] value,
  output logic [6:0] address,
  output logic pull_up, drive_k, suspended, configured, bus_reset
);
  typedef enum logic [2:0] {Detached, Settle, Active, Suspend, Resume} state_e;
  state_e state, state_next;
  logic [16:0] timer;
  logic [5:0] se0;
  logic timer_clr;
  assign bus_reset = se0 == 30;
  assign pull_up = state > Settle;

  always_comb begin
    state_next = state;
    timer_clr = 0;
    drive_k = 0;
    suspended = 0;
    case (state)
      Detached: if (vbus) state_next = Settle;
      Settle: if (timer == 120000) state_next = Active;
      Active: begin
        timer_clr = !(dp && !dn);
        if (timer == 36000) state_next = Suspend;
      end
      Suspend: begin
        suspended = 1;
        if (!dp) state_next = Active;
        else if (wake && wake_allowed && timer >= 24000) state_next = Resume;
      end
      default: begin
        drive_k = 1;
        if (timer == 48000) state_next = Active;
      end
    endcase
    if (!vbus) state_next = Detached;
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      state <= Detached;
      timer <= 0;
      se0 <= 0;
    end else begin
      state <= state_next;
      if (timer_clr || state != state_next) timer <= 0;
      else if (timer != '1) timer <= timer + 1;
      if (dp || dn) se0 <= 0;
      else if (!bus_reset) se0 <= se0 + 1;
    end
  end

  always_ff @(posedge clk or negedge rst_n) begin
    if (!rst_n) begin
      address <= 0;
      configured <= 0;
    end else if (bus_reset || !vbus) begin
      address <= 0;
      configured <= 0;
    end else begin
      if (set_address) address <= value;
      if (set_config && address != 0) configured <= value == 1;
    end
  end
endmodule
