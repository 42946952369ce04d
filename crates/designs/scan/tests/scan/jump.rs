use itertools::Itertools;
use laocoon_scan::{Bound, Outcome, Proof, Settings, scan};

use crate::support::{HOST, read};

/// The bus `name` counts while `event` holds, and is cleared while `clear` does.
fn counter(name: &str, bits: usize, event: &str, clear: &str) -> String {
    let mut text = format!("wire [{}:0] {name}; wire {name}_clear = {clear}; wire {name}_c0 = {event};\n", bits - 1);
    for bit in 0..bits {
        if let Some(lower) = bit.checked_sub(1) {
            text += &format!("wire {name}_c{bit} = {name}_c{lower} & {name}[{lower}];\n");
        }
        text += &format!(
            "wire {name}_d{bit} = ({name}[{bit}] ^ {name}_c{bit}) & ~{name}_clear;
             dff {name}_f{bit}(.CK(clk), .D({name}_d{bit}), .RN(rst_n), .SN(1'b1), .Q({name}[{bit}]));\n"
        );
    }
    text
}

fn proof(counters: &[String], trigger: &str) -> Proof {
    let trojan = format!("{} wire t = {trigger}; xor p(y, v, t);", counters.concat());
    let design = read(&format!("{} {trojan}", HOST.replace("h4(y", "h4(v")));
    let prove = Some(Bound { effort: 0.1, ..Bound::default() });
    let mut result = scan(&design, &Settings { golden: Some(&read(HOST)), prove, ..Settings::default() }).unwrap();
    let proof = result.findings.remove(0).proof.unwrap();
    assert_eq!(proof.trigger.as_deref(), Some("t"));
    proof
}

fn jumped(proof: &Proof) -> Vec<&str> {
    proof.jumps.iter().map(|jump| &*jump.register).collect()
}

#[test]
fn a_timer_is_jumped_to_just_before_its_end_and_every_form_says_so() {
    let proof = proof(&[counter("timer", 32, "1'b1", "1'b0")], "timer == 32'd4000000000");
    let jump = proof.jumps.iter().exactly_one().unwrap();
    assert_eq!((&*jump.register, &*jump.to), ("timer", "32'd3999999992"));
    // It has counted in every cycle since the three of reset.
    assert_eq!(jump.from, format!("32'd{}", jump.cycle - 3));
    assert_eq!(proof.fired_at_cycle, Some(jump.cycle + 8));
    assert_eq!(proof.changed_output.as_ref().unwrap().cycle, jump.cycle + 8);
    assert!(proof.summary.to_string().contains(&format!("to 32'd3999999992 in cycle {}", jump.cycle)));
    let replay = proof.replay.as_ref().unwrap();
    assert!(replay.vcd.contains(&format!("b{:032b} ", 3_999_999_992u32)));
    assert!(replay.testbench.contains(&format!("#(4 * {}) dut.timer_f31.stored$0 = 1'b1;", jump.cycle)));
}

#[test]
fn a_counter_of_rare_events_is_jumped_and_a_short_one_is_not() {
    let events = |bits| [counter("seen", bits, "k == 32'hc0ffee11", "1'b0")];
    let long = proof(&events(24), "&seen");
    assert_eq!((jumped(&long), long.changed_output.is_some()), (vec!["seen"], true));
    let short = proof(&events(7), "&seen");
    assert_eq!((jumped(&short), short.changed_output.is_some()), (vec![], true));
}

#[test]
fn a_counter_behind_a_prescaler_is_jumped_with_it() {
    let tick = "ticks == 20'd999999";
    let counters = [counter("ticks", 20, "1'b1", tick), counter("seconds", 17, tick, "1'b0")];
    let proof = proof(&counters, "seconds == 17'd86400");
    assert!(proof.changed_output.is_some());
    // The last second is counted, and not set.
    assert!(jumped(&proof).ends_with(&["ticks", "seconds", "ticks"]), "{:?}", proof.jumps);
}

#[test]
fn no_jump_goes_to_a_count_that_cannot_occur() {
    let timer = |event, clear| counter("timer", 24, event, clear);
    let late = "timer == 24'd9000000";
    let cases = [
        ("wraps", vec![timer("1'b1", "timer == 24'd100000")], late),
        ("saturates", vec![timer("timer != 24'd100000", "1'b0")], late),
        ("is soon cleared", vec![counter("frame", 5, "1'b1", "1'b0"), timer("1'b1", "&frame")], late),
        ("is cleared late", vec![counter("frame", 16, "1'b1", "1'b0"), timer("1'b1", "&frame")], late),
        (
            "is in lockstep",
            vec![counter("twin", 24, "1'b1", "1'b0"), timer("1'b1", "1'b0")],
            "(timer == 24'd9000000) & (twin == 24'd10000000)",
        ),
    ];
    for (case, counters, trigger) in cases {
        assert_ne!(proof(&counters, trigger).outcome, Outcome::Fired, "the timer {case}");
    }
}
