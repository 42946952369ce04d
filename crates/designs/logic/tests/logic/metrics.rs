use std::fs;

use laocoon_logic::{Conditions, area_and_power};
use laocoon_netlist::{Area, DesignMetrics};

use crate::support::*;

#[track_caller]
fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn counts_run_over_the_hierarchy() {
    let text = "module s(input i, unused, output o); INV a(i, n), b(n, o); endmodule
        module t(input c, d, output q); s u(d, 1'b0, x), v(x, , y); FF f(c, y, 1'b1, 1'b1, q); endmodule";
    let area = Area::of(&read_with(text, &with_library(LIBRARY, "tiny.lib"))).unwrap();
    // Nets: five and two constants at the top, three in each instance. Cells: five, two instances, two constants.
    assert_eq!(area, Area { ports: 9, nets: 13, cells: 9, sequential_cells: 3, references: 2, cell_area: 10.0 });
}

#[test]
fn power_matches_a_sum_by_hand() {
    let text = "module t(input c, output y); FF f(c, d, 1'b1, 1'b1, q); INV a(q, d), b(d, y); endmodule";
    let netlist = read_with(text, &with_library(LIBRARY, "tiny.lib"));
    let power = area_and_power(&netlist, &Conditions { period_ns: 2.0, ..Conditions::default() }).unwrap().power;
    // Every net changes once a cycle, at 500 MHz. Two carry 5 fF at 2 V, and one of them comes from an inverter.
    assert_close(power.total.switching_w, 2.0 * 0.5 * 5e-15 * 4.0 * 5e8);
    assert_close(power.combinational.switching_w, 0.5 * 5e-15 * 4.0 * 5e8);
    // A change costs 3 fJ in the loaded inverter and 1 fJ in the other; each of two clock edges costs 3 fJ.
    assert_close(power.total.internal_w, (3.0 + 1.0 + 2.0 * 3.0) * 1e-15 * 5e8);
    assert_close(power.total.leakage_w, (100.0 + 2.0 * 20.0) * 1e-9);

    let uniform =
        area_and_power(&netlist, &Conditions { period_ns: 2.0, uniform: true, ..Conditions::default() }).unwrap().power;
    assert_close(uniform.total.switching_w, 0.1 * power.total.switching_w);
}

#[test]
fn cells_with_no_data_give_no_metrics() {
    let error = |text: &str| area_and_power(&read(text), &Conditions::default()).unwrap_err().to_string();
    assert!(error(&one_cell("INVX1", "A", "Y")).contains("cell `INVX1` has no area or power data"));
    assert!(error("module t(input a, output y); not g(y, a); endmodule").contains("generic gate"));
}

#[test]
fn reports_are_paired_and_their_units_converted() {
    let folder = tempfile::tempdir().unwrap();
    let (area, power) = REPORTS.split_at(REPORTS.find("Report : power").unwrap());
    let files = [
        ("b.area", area.replace("  7", "  8")),
        ("a.area", area.into()),
        ("a.power", power.into()),
        ("b.power", power.replace("250.0", "350.0")),
    ];
    let paths = files.map(|(name, text)| {
        fs::write(folder.path().join(name), text).unwrap();
        folder.path().join(name)
    });
    let [b, a] = &DesignMetrics::from_reports(&paths).unwrap()[..] else { panic!("two designs") };
    let expected = [7.0, 21.0, 12.0, 3.0, 4.0, 0.25, 1.75, 0.2, 0.7004, 0.25, 1.7505];
    for (found, expected) in a.features().into_iter().zip(expected) {
        assert_close(found, expected);
    }
    assert_close(b.features()[0] + b.features()[5], 8.35);
    assert!(
        DesignMetrics::from_reports(&paths[..1])
            .unwrap_err()
            .to_string()
            .contains("also needs the output of report_power")
    );
}
