use laocoon_scan::{Effect, Role};

use crate::support::{counter, infected, register};

#[test]
fn a_comparator_has_its_condition_and_its_exact_chance() {
    let found =
        &infected("and t1(u, k[0], k[1], k[2]); nor t2(w, k[3], k[4]); and t3(t, u, w); xor p(y, v, t);").findings[0];
    let trigger = &found.triggers[0];
    assert_eq!((&*trigger.net, &*trigger.condition), ("t", "k[0] & k[1] & k[2] & !k[3] & !k[4]"));
    assert!(trigger.seen_in_simulation && (32.0 * trigger.probability - 1.0).abs() < 0.1);
    let roles: Vec<_> = found.gates.iter().map(|gate| (gate.role, gate.location.as_ref().unwrap().line)).collect();
    assert_eq!(roles, [(Role::Trigger, 3), (Role::Trigger, 3), (Role::Trigger, 3), (Role::Payload, 3)]);
    assert_eq!(found.outputs, ["y"]);
}

#[test]
fn a_chance_too_small_to_see_is_estimated() {
    let trigger = &infected("wire t = k == 32'hdeadbeef; xor p(y, v, t);").findings[0].triggers[0];
    // The first dozen bits or so are counted, with a dozen sightings at the least.
    assert!(!trigger.seen_in_simulation && (trigger.probability.log2() + 32.0).abs() < 1.0, "{trigger:?}");
}

#[test]
fn a_counter_fires_once_in_as_many_events_as_it_counts() {
    let trigger = &infected(&format!("{} xor p(y, v, t);", counter(6, "&k[7:0]"))).findings[0].triggers[0];
    assert_eq!((trigger.state_bits, trigger.steps, trigger.events.len()), (6, Some(63), 1));
    assert!((trigger.probability * 63.0 * 256.0 - 1.0).abs() < 0.15, "{trigger:?}");
}

#[test]
fn events_that_must_follow_each_other_multiply() {
    let steps = [
        register("s1", "k[9:0] == 10'd5"),
        register("s2", "s1 & (k[19:10] == 10'd9)"),
        register("t", "t | s2 & (&k[29:20])"),
    ];
    let trigger = &infected(&format!("{} xor p(y, v, t);", steps.concat())).findings[0].triggers[0];
    assert_eq!((&*trigger.net, trigger.steps), ("t", Some(3)));
    assert!((trigger.probability.log2() + 30.0).abs() < 0.5, "{trigger:?}");
}

#[test]
fn registers_that_only_delay_are_part_of_the_condition() {
    let trojan = format!(
        "{}{} wire t = s & r & k[4]; xor p(y, v, t);",
        register("s", "k[0] & k[1]"),
        register("r", "k[2] & ~k[3]")
    );
    let trigger = &infected(&trojan).findings[0].triggers[0];
    assert_eq!(trigger.condition, "k[4] & $past(k[0] & k[1]) & $past(k[2] & !k[3])");
}

#[test]
fn each_kind_of_payload_is_named() {
    for (payload, effect) in [
        ("xnor p(w, v, t); not n(y, w);", Effect::Flip),
        ("or p(y, v, t);", Effect::Force { value: true }),
        ("assign y = t ? q : v;", Effect::Leak { source: "q".into() }),
        ("buf p(y, v); and r1(r, t, s); not r2(s, r);", Effect::Oscillate),
        ("buf p(y, v); and load(w, t, q);", Effect::Switch),
    ] {
        let found = &infected(&format!("and t1(t, k[0], k[1], k[2], k[3], k[4], k[5]); {payload}")).findings[0];
        assert_eq!(found.payloads.iter().map(|payload| &payload.effect).collect::<Vec<_>>(), [&effect], "{payload}");
        assert!(found.triggers[0].condition.starts_with("k[0] & k[1] & k[2] & k[3] & k[4] & k[5]"), "{payload}");
    }
}

#[test]
fn two_triggers_of_one_finding_are_both_found() {
    let found = &infected("wire t1 = &k[7:0], t2 = &k[31:8]; or p1(w, v, t1); xor p2(y, w, t2);").findings[0];
    assert_eq!(found.triggers.iter().map(|trigger| &trigger.net).collect::<Vec<_>>(), ["t2", "t1"]);
}
