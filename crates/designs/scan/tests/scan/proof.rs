use laocoon_scan::{Outcome, Proof};

use crate::support::{against, counter, infected, read, register};

fn proof(trojan: &str) -> Proof {
    infected(trojan).findings.remove(0).proof.unwrap()
}

#[test]
fn a_counter_of_rare_events_is_fired_step_by_step() {
    let proof = proof(&format!("{} xor p(y, v, t);", counter(8, "k == 32'hc0ffee11")));
    let change = proof.changed_output.unwrap();
    // Three cycles of reset, and one for each event.
    assert_eq!((proof.outcome, proof.through_scan, proof.fired_at_cycle), (Outcome::Fired, false, Some(3 + 255)));
    assert_eq!((&*change.output, change.cycle), ("y", 3 + 255));
}

#[test]
fn cannot_fire_needs_a_proof() {
    let contradiction = "wire t = (&k[7:0]) & (k[3] ^ k[4]); xor p(y, v, t);";
    assert_eq!(proof(contradiction).outcome, Outcome::CannotFire);
    let never_both =
        format!("{}{} wire t = s & r; xor p(y, v, t);", register("s", "&k[7:0]"), register("r", "~k[0] & (&k[7:1])"));
    assert_eq!(proof(&never_both).outcome, Outcome::CannotFire);
    // With no reset the two may power up as 1.
    assert_eq!(proof(&never_both.replace(".RN(rst_n)", ".RN(1'b1)")).outcome, Outcome::NotWithinBound);
    let too_long = proof(&format!("{} xor p(y, v, t);", counter(40, "k == 32'hc0ffee11")));
    assert_eq!(too_long.outcome, Outcome::NotWithinBound);
}

#[test]
fn a_payload_that_is_always_masked_is_said_to_be() {
    let proof = proof("wire t = (&k[7:0]) & v; or p(y, v, t);");
    assert!(proof.changed_output.is_none() && proof.summary.to_string().contains("proved never"), "{proof:?}");
}

#[test]
fn a_state_that_only_scan_can_load_is_reported_as_such() {
    let chain = |last: &str| {
        let cell = |bit: usize| {
            let before = if bit == 0 { "b".to_owned() } else { format!("s{}", bit - 1) };
            format!("sdffs1 f{bit}(.CLK(clk), .SSEL(c), .SDIN({before}), .DIN(a), .Q(s{bit}));")
        };
        read(&format!("{} buf o(z, s7); {last}", (0..8).map(cell).collect::<String>()))
    };
    // With scan off all eight hold the same value.
    let design = chain("wire t = s0 & ~s1 & s2 & s3 & ~s4 & s5 & (&k[7:0]); xor p(y, s6, t);");
    let proof = against(&design, &chain("buf p(y, s6);")).findings.remove(0).proof.unwrap();
    assert_eq!((proof.outcome, proof.through_scan, proof.changed_output.is_some()), (Outcome::Fired, true, true));
}

#[test]
fn the_waveform_reads_back_and_ends_with_the_trigger_on() {
    let replay = proof("wire t = k == 32'h80000003; xor p(y, v, t);").replay.unwrap();
    let mut parser = vcd::Parser::new(replay.vcd.as_bytes());
    let header = parser.parse_header().unwrap();
    let [key, trigger] = ["k", "t"].map(|name| header.find_var(&["m", name]).unwrap().code);
    let mut last_key = String::new();
    let mut is_on = false;
    for command in parser {
        match command.unwrap() {
            vcd::Command::ChangeVector(code, value) if code == key => last_key = value.to_string(),
            vcd::Command::ChangeScalar(code, value) if code == trigger => is_on = value == vcd::Value::V1,
            _ => {}
        }
    }
    assert_eq!((last_key, is_on), (format!("{:032b}", 0x8000_0003u32), true));
}
