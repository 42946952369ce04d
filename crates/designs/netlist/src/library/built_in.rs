//! The cells of the usual benchmark suites and open libraries, known without a Liberty file.

use std::fmt::Write;
use std::sync::LazyLock;

use itertools::iproduct;

use super::{Library, description};

pub(super) static LIBRARIES: LazyLock<Vec<Library>> = LazyLock::new(|| {
    let saed = format!("{}{}", include_str!("cells/saed90.cells"), saed_storage());
    let yosys = format!("{}{}", include_str!("cells/yosys.cells"), yosys_storage());
    [
        include_str!("cells/benchmarks.cells"),
        include_str!("cells/leda250.cells"),
        &saed,
        include_str!("cells/generic180.cells"),
        include_str!("cells/gscl45.cells"),
        include_str!("cells/sg13g2.cells"),
        include_str!("cells/sky130hd.cells"),
        &yosys,
    ]
    .map(|text| description::parse(text).expect("the built-in descriptions are valid"))
    .into()
});

/// SAED's names are made of parts: `R` for retention, `S` for scan, `N` for a falling edge, `SR` for a latch that
/// saves and restores, and then the kind of set and reset.
fn saed_storage() -> String {
    // The name's ending, what clears and what presets at once, and the outputs.
    const CONTROLS: [(&str, &str, &str, &str); 8] = [
        ("", "0", "0", BOTH),
        ("AR", "!RSTB", "0", BOTH),
        ("AS", "0", "!SETB", BOTH),
        ("ASR", "!RSTB", "!SETB", BOTH),
        ("ASRQ", "!RSTB", "!SETB", "Q = IQ"),
        ("ASRN", "!RSTB", "!SETB", "QN = !IQ"),
        ("ASRS", "!RSTB", "!SETB", "Q = IQ; QN = !IQ; SO = IQ"),
        ("SSR", "0", "0", BOTH),
    ];
    const BOTH: &str = "Q = IQ; QN = !IQ";
    let mut text = String::new();
    for (ending, clear, preset, outputs) in CONTROLS {
        let forced = format!("@clear {clear}; @preset {preset}; {outputs}");
        let data = if ending == "SSR" { "RSTB (D | !SETB)" } else { "D" };
        if ending != "SSR" {
            _ = writeln!(text, "L{}: @enable CLK; @next D; {forced}", if ending.is_empty() { "ATCH" } else { ending });
        }
        let scanned = format!("!SE {data} | SE SI");
        for ((scan, next), (edge, not)) in iproduct!([("", data), ("S", &scanned)], [("", ""), ("N", "!")]) {
            let name = format!("{scan}DFF{edge}");
            let clock = format!("@clock {not}CLK; @next");
            _ = writeln!(text, "{name}{ending} AO{name}{ending}: {clock} {next}; {forced}");
            _ = writeln!(text, "R{name}{ending}: {clock} RETN ({next}) | !RETN IQ; {forced}");
            let restored = format!("@clear {clear} | !NRESTORE !IS; @preset {preset} | !NRESTORE IS; {outputs}");
            _ = writeln!(text, "R{name}SR{ending}: {clock} {next}; @save SAVE; {restored}");
        }
    }
    text
}

/// Yosys spells the polarity of each control pin, and the reset value, in the cell's name.
fn yosys_storage() -> String {
    const POLARITIES: [(char, &str); 2] = [('P', ""), ('N', "!")];
    let mut text = String::new();
    let mut add = |name: String, clauses: String| _ = writeln!(text, "{name}: {clauses}; Q = IQ");
    let enabled = |not: &str, value: &str| format!("{not}E ({value}) | !{not}E IQ");
    for (c, not_c) in POLARITIES {
        let (clock, latch) = (format!("@clock {not_c}C; @next"), format!("@enable {not_c}E; @next D"));
        add(format!("DFF_{c}"), format!("{clock} D"));
        add(format!("DLATCH_{c}"), latch.clone());
        for (e, not_e) in POLARITIES {
            add(format!("DFFE_{c}{e}"), format!("{clock} {}", enabled(not_e, "D")));
            add(format!("SR_{c}{e}"), format!("@enable 0; @next 0; @preset {not_c}S; @clear {not_e}R"));
        }
        for (l, not_l) in POLARITIES {
            let loaded = format!("@preset {not_l}L AD; @clear {not_l}L !AD");
            add(format!("ALDFF_{c}{l}"), format!("{clock} D; {loaded}"));
            for (e, not_e) in POLARITIES {
                add(format!("ALDFFE_{c}{l}{e}"), format!("{clock} {}; {loaded}", enabled(not_e, "D")));
            }
        }
        for ((r, not_r), (value, action)) in iproduct!(POLARITIES, [(0, "@clear"), (1, "@preset")]) {
            let reset = |next: &str| format!("{not_r}R {value} | !{not_r}R ({next})");
            add(format!("DFF_{c}{r}{value}"), format!("{clock} D; {action} {not_r}R"));
            add(format!("DLATCH_{c}{r}{value}"), format!("{latch}; {action} {not_r}R"));
            add(format!("SDFF_{c}{r}{value}"), format!("{clock} {}", reset("D")));
            for (e, not_e) in POLARITIES {
                add(format!("DFFE_{c}{r}{value}{e}"), format!("{clock} {}; {action} {not_r}R", enabled(not_e, "D")));
                add(format!("SDFFE_{c}{r}{value}{e}"), format!("{clock} {}", reset(&enabled(not_e, "D"))));
                add(format!("SDFFCE_{c}{r}{value}{e}"), format!("{clock} {}", enabled(not_e, &reset("D"))));
            }
        }
        for ((s, not_s), (r, not_r)) in iproduct!(POLARITIES, POLARITIES) {
            let forced = format!("@preset {not_s}S; @clear {not_r}R");
            add(format!("DFFSR_{c}{s}{r}"), format!("{clock} D; {forced}"));
            add(format!("DLATCHSR_{c}{s}{r}"), format!("{latch}; {forced}"));
            for (e, not_e) in POLARITIES {
                add(format!("DFFSRE_{c}{s}{r}{e}"), format!("{clock} {}; {forced}", enabled(not_e, "D")));
            }
        }
    }
    text
}
