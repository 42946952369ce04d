"""Screen a lot of chips by their ring-oscillator readings. The lot is simulated, so the truth is known."""

import laocoon

# Your own readings would be a path, a data frame or an array.
simulated = laocoon.simulate_rings(chips=40, infected=3, grid=(8, 8), trojan_size=3, seed=1)
readings = simulated.to_frame().drop(columns="label")

result = laocoon.screen(readings, grid=(8, 8), false_alarm=0.001)
print(result)
print(result.to_frame().sort_values("p_value").head())
result.save_report("lot.html")

infected = {trojan.chip for trojan in simulated.trojans}
print("Truly infected:", sorted(infected))
assert set(result.suspects) == infected
