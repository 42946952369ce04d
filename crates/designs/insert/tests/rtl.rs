//! Trojans written into RTL. That they elaborate, and equal their host until triggered, is checked in checks/.

use itertools::{Itertools, iproduct};
use laocoon_insert::rtl::{RtlHost, RtlPayload, RtlSettings, RtlTrigger, RtlTrojan};
use laocoon_netlist::words::Design;
use strum::VariantArray;

const HOST: &str = include_str!("rtl/host.v");

fn host_with(text: &str) -> RtlHost<'_> {
    let design = Design::from_yosys_json(include_bytes!("rtl/host.json"), |name| Some(name.into())).unwrap();
    RtlHost::new(&design, &[text]).unwrap()
}

fn trojans(count: u64) -> Vec<RtlTrojan> {
    let host = host_with(HOST);
    (0..count).map(|seed| host.insert(&RtlSettings { seed, ..RtlSettings::default() }).unwrap()).collect()
}

#[test]
fn every_trigger_takes_every_payload() {
    let host = host_with(HOST);
    for (&trigger, &payload) in iproduct!(RtlTrigger::VARIANTS, RtlPayload::VARIANTS) {
        let result = host.insert(&RtlSettings { trigger: Some(trigger), payload: Some(payload), seed: 1 });
        let is_possible = trigger != RtlTrigger::AlwaysOn || payload.is_silent();
        assert_eq!(result.is_ok(), is_possible, "{trigger} with {payload}");
        if let Ok(trojan) = result {
            assert_eq!((trojan.facts.trigger, trojan.facts.payload), (trigger, payload));
        }
    }
}

#[test]
fn the_labels_are_exactly_the_lines_that_are_not_the_hosts() {
    let host_lines: Vec<&str> = HOST.lines().map(str::trim).collect();
    for trojan in trojans(300) {
        let file = &trojan.files[0];
        assert!(!file.lines.is_empty());
        let mut rest = HOST;
        for (line, number) in file.text.lines().map(str::trim).zip(1..) {
            if file.lines.iter().any(|lines| lines.contains(&number)) {
                let is_plain = line.starts_with("end") || line.starts_with("always") || line.starts_with("if (!rst_n)");
                assert!(is_plain || line == ");" || !host_lines.contains(&line), "{number}: {}", file.text);
            } else {
                // An edit may break a host's line in two, so this may be a part of one.
                rest = rest.split_once(line).unwrap_or_else(|| panic!("{number}: {}", file.text)).1;
            }
        }
    }
}

#[test]
fn a_seed_gives_one_trojan_and_seeds_differ() {
    let texts = || trojans(100).into_iter().map(|mut trojan| trojan.files.remove(0).text).collect_vec();
    assert_eq!(texts(), texts());
    assert!(texts().iter().all_unique());
}

#[test]
fn some_triggers_pass_through_ports_and_some_have_several_payloads() {
    let facts = trojans(100).into_iter().map(|trojan| trojan.facts).collect_vec();
    for way in [("host", "sender"), ("sender", "host")] {
        assert!(facts.iter().any(|it| (it.trigger_module.as_str(), it.payload_module.as_str()) == way));
    }
    assert!(facts.iter().any(|it| !it.more_payloads.is_empty()));
}

#[test]
fn only_a_leak_or_a_load_is_always_on() {
    for trojan in trojans(300).iter().filter(|trojan| trojan.facts.condition.is_none()) {
        assert!(trojan.facts.payload.is_silent() && trojan.facts.more_payloads.iter().all(|kind| kind.is_silent()));
    }
}

#[test]
fn new_names_avoid_the_hosts() {
    let text = HOST.replace("  wire busy;", "  wire busy, tj_fire, tj_on, tj_count;");
    let host = host_with(&text);
    for seed in 0..50 {
        let trojan = host.insert(&RtlSettings { seed, ..RtlSettings::default() }).unwrap();
        let words = trojan.files[0].text.split(|it: char| !it.is_alphanumeric() && it != '_').counts();
        assert_eq!([words["tj_fire"], words["tj_on"], words["tj_count"]], [1; 3]);
    }
}

#[test]
fn text_without_the_hosts_modules_is_refused() {
    assert!(host_with("module other; endmodule").insert(&RtlSettings::default()).is_err());
}

#[test]
fn damaged_text_causes_no_panic() {
    let mut inserted = 0;
    for start in (0..HOST.len() - 9).step_by(3) {
        let text = format!("{}{}", &HOST[..start], &HOST[start + 1 + start % 8..]);
        let settings = RtlSettings { seed: start as u64, ..RtlSettings::default() };
        inserted += usize::from(host_with(&text).insert(&settings).is_ok());
    }
    assert!(inserted > 0);
}

#[test]
fn deep_nesting_does_not_overflow_the_stack() {
    let nest = format!("always @* {}{} always @*", "begin ".repeat(100_000), "end ".repeat(100_000));
    let text = HOST.replace("always @*", &nest);
    assert!(host_with(&text).insert(&RtlSettings::default()).is_ok());
}

#[test]
fn an_extra_state_is_none_that_the_default_arm_handles() {
    let host = host_with(HOST);
    for seed in 0..30 {
        let settings = RtlSettings { trigger: Some(RtlTrigger::ExtraState), payload: Some(RtlPayload::Drain), seed };
        let text = host.insert(&settings).unwrap().files.remove(0).text;
        assert!(text.contains("state <= 3'd3;") && !text.contains("state <= 3'd2;"), "{text}");
    }
}
