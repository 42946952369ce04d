//! Secrets, tests and waivers, on netlists.

use serde_json::{Value, json};

use crate::workspace::Workspace;

/// Five rounds of a small cipher, each of which adds the key, mixes three rotations and is not linear. The result is
/// `r5`, and `rest` drives the outputs.
fn cipher(key: &str, rest: &str) -> String {
    let turned = |word: &str, by: usize| format!("{{{word}[{}:0], {word}[63:{}]}}", 63 - by, 64 - by);
    let round = |round: usize| {
        let [added, mixed] = ["a", "m"].map(|name| format!("{name}{round}"));
        format!(
            "wire [63:0] {added} = r{round} ^ {key};\nwire [63:0] {mixed} = {added} ^ {} ^ {};\nwire [63:0] r{} = {mixed} ^ (~{} & {});\n",
            turned(&added, 7),
            turned(&added, 19 + 5 * round),
            round + 1,
            turned(&mixed, 1),
            turned(&mixed, 3),
        )
    };
    let rounds: String = (0..5).map(round).collect();
    format!("module m(input clk, input [63:0] {key}, r0, output [63:0] result, output pin);\n{rounds}{rest}\nendmodule")
}

const PLAIN: &str = "assign result = r5; assign pin = r0[0];";
const PIN_LEAK: &str = "assign result = r5; xor leak(pin, r0[0], k[5]);";

fn standings(result: &Value) -> Value {
    let outlets = result["secrets"]["outlets"].as_array().unwrap().iter();
    outlets.map(|outlet| json!([outlet["name"], outlet["way"], outlet["standing"]])).collect()
}

fn scanned(design: &str, flags: &str) -> Value {
    Workspace::new().write("m.v", design).run(&format!("scan m.v --format json {flags}")).json()
}

#[test]
fn a_short_cut_is_told_from_the_mixing_and_confirmed_by_two_runs() {
    assert_eq!(standings(&scanned(&cipher("k", PLAIN), "--secret k")), json!([["result", "mixed", "intended"]]));

    let result = scanned(&cipher("k", PIN_LEAK), "--secret k");
    assert_eq!(result["reason_details"], json!({"code": "secret-leaks", "outlets": ["pin"]}));
    assert_eq!(result["findings"][0]["gates"][0]["name"], "leak");
    let runs = &result["findings"][0]["leak"]["runs"];
    let key = |run: usize| u64::from_str_radix(&runs["secrets"][run].as_str().unwrap()["64'h".len()..], 16).unwrap();
    assert_eq!((key(0) ^ key(1)) >> 5 & 1, 1, "the runs must differ in the bit that leaks");
    assert_eq!((&runs["net"], &runs["forced"]), (&json!("pin"), &json!([])));

    assert_eq!(scanned(&cipher("k", PIN_LEAK), "--secret k[5]")["secrets"]["outlets"][0]["standing"], "suspect");
    assert_eq!(
        standings(&scanned(&cipher("k", PIN_LEAK), "--secret k[63:6]")),
        json!([["result", "mixed", "intended"]])
    );

    let excused = scanned(&cipher("k", PIN_LEAK), "--secret k --public pin");
    assert_eq!(standings(&excused), json!([["result", "mixed", "intended"], ["pin", "short-cut", "public"]]));
}

#[test]
fn a_short_cut_behind_a_trigger_is_confirmed_with_the_trigger_forced_and_the_result_held() {
    let rest = "wire on = r0 == 64'h5a17c3e96e21c4d7; assign result = on ? k : r5; assign pin = r0[0];";
    let result = scanned(&cipher("k", rest), "--secret k");
    assert_eq!(standings(&result), json!([["result", "short-cut", "suspect"]]));
    let runs = &result["findings"][0]["leak"]["runs"];
    assert_eq!((runs["forced"].as_array().unwrap().len(), &runs["holds_result"]), (1, &json!(true)));
}

#[test]
fn a_path_that_no_run_can_take_and_a_function_of_the_result_are_not_suspect() {
    let cancelled = "assign result = r5; wire masked = r0[0] ^ k[5]; assign pin = masked ^ k[5];";
    assert_eq!(
        standings(&scanned(&cipher("k", cancelled), "--secret k"))[0],
        json!(["pin", "short-cut", "needs-review"])
    );
    let parity = "assign result = r5; assign pin = r5[0] ^ r5[1];";
    assert_eq!(standings(&scanned(&cipher("k", parity), "--secret k"))[1], json!(["pin", "from-result", "intended"]));
}

#[test]
fn only_a_ciphers_input_that_is_named_as_a_key_is_followed_unasked() {
    let leak = PIN_LEAK.replace("k[", "round_key[");
    assert_eq!(scanned(&cipher("round_key", &leak), "")["reason_details"]["code"], "secret-leaks");
    assert_eq!(scanned(&cipher("k", PIN_LEAK), "")["secrets"], Value::Null);
    let lookup = "module m(input [63:0] key, tag, output [63:0] echo, output hit); assign echo = key; assign hit = key == tag; endmodule";
    assert_eq!(scanned(lookup, "")["secrets"], Value::Null);
    assert_eq!(scanned(lookup, "--secret key")["findings"][0]["leak"]["path"], json!(["key", "echo"]));
}

#[test]
fn a_mistyped_name_is_refused() {
    let workspace = Workspace::new();
    workspace.write("m.v", cipher("k", PLAIN));
    workspace.run("scan m.v --secret kee").refuses("--secret names `kee`");
    workspace.run("scan m.v --secret k --public pn").refuses("--public names `pn`");
}

const HOST: &str = "module m(input [31:0] k, input a, b, c, output y, z);\nor host(v, a, b);\nnand other(z, b, c);
wire t = k == 32'hc0ffee11;\nxor payload(y, v, t);\nendmodule";
/// As written when the format was new.
const STORED_WAIVERS: &str = r#"{"format": "laocoon-waivers", "version": 1, "waivers": [
  {"fingerprint": "3f6b57bdeee5f921ea6d7586a8728fbf", "reason": "Section 4", "item": "", "lines": "m.v:4-5"}]}"#;

#[test]
fn a_waiver_needs_a_reason_and_then_keeps_its_item_in_every_report_and_out_of_the_verdict() {
    let workspace = Workspace::new();
    workspace.write("m.v", HOST).run("scan m.v --write-waivers w.json").exits(1);
    assert!(workspace.run("scan m.v --waivers w.json").exits(1).stdout.contains("has no reason"));
    workspace.write("w.json", workspace.read("w.json").replace(r#""reason": """#, r#""reason": "<b>Section 4""#));

    let result = workspace.run("scan m.v --waivers w.json --format json --write-waivers again.json").exits(0).json();
    assert_eq!(
        [&result["reason_details"]["code"], &result["waived"][0]["waiver"]],
        ["nothing-but-waived", "<b>Section 4"]
    );
    assert_eq!(workspace.read("again.json"), workspace.read("w.json"));
    let sarif = workspace.run("scan m.v --waivers w.json --format sarif --report page.html").exits(0).json();
    let reported = &sarif["runs"][0]["results"][0];
    assert_eq!(reported["suppressions"][0]["justification"], "<b>Section 4");
    assert_eq!(reported["partialFingerprints"]["logic/v1"], result["waived"][0]["fingerprint"]);
    let page = workspace.read("page.html");
    let checksum = result["provenance"]["inputs"][0]["sha256"].as_str().unwrap();
    assert!(page.contains("&lt;b&gt;Section 4") && page.contains("xor payload(y, v, t);") && page.contains(checksum));
    workspace.run("scan m.v --waivers w.json --write-waivers w.json").refuses("is an input");
    workspace.write("w.json", "[]").run("scan m.v --waivers w.json").refuses("not a list of waivers");
}

#[test]
fn a_stored_waiver_holds_through_other_names_and_gates_and_lapses_with_its_own_logic() {
    let counts = |design: &str| {
        let workspace = Workspace::new();
        let result = workspace
            .write("m.v", design)
            .write("w.json", STORED_WAIVERS)
            .run("scan m.v --waivers w.json --format json")
            .json();
        ["waived", "stale_waivers", "findings"].map(|list| result[list].as_array().unwrap().len())
    };
    assert_eq!(counts(HOST), [1, 0, 0]);
    assert_eq!(counts(&HOST.replace(" k", " word").replace("nand other", "\nxor another")), [1, 0, 0]);
    let in_halves = "wire high = k[31:16] == 16'hc0ff; wire low = k[15:0] != 16'hee11; nor both(t, low, ~high);";
    assert_eq!(counts(&HOST.replace("wire t = k == 32'hc0ffee11;", in_halves)), [1, 0, 0]);
    // It has as many ones as before.
    assert_eq!(counts(&HOST.replace("ee11", "ee12")), [0, 1, 1]);
    assert_eq!(counts(&HOST.replace("xor payload", "or payload"))[..2], [0, 1]);
}

/// A run of [`HOST`] with these values of `k`. `y` is recorded as if the trigger were `trigger`.
fn waves(values: &[u32], trigger: u32) -> String {
    let mut text =
        "$timescale 1ns $end\n$scope module bench $end\n$scope module dut $end\n$var wire 32 ! k [31:0] $end\n\
        $var wire 1 a a $end\n$var wire 1 b b $end\n$var wire 1 c c $end\n$var wire 1 y y $end\n\
        $upscope $end\n$upscope $end\n$enddefinitions $end\n"
            .to_owned();
    for (step, &k) in values.iter().flat_map(|k| [k; 8]).enumerate() {
        let [a, b, c] = [0, 1, 2].map(|bit| step >> bit & 1);
        text += &format!("#{step}\nb{k:b} !\n{a}a\n{b}b\n{c}c\n{}y\n", (a | b) ^ usize::from(k == trigger));
    }
    text
}

#[test]
fn tests_mark_what_they_never_exercise_and_demote_what_they_fire() {
    let workspace = Workspace::new();
    workspace.write("m.v", HOST).write("quiet.vcd", waves(&[0, u32::MAX], 0xc0ff_ee11));
    let quiet = workspace.run("scan m.v --tests quiet.vcd --format json").exits(1).json();
    assert_eq!([&quiet["findings"][0]["in_tests"], &quiet["tests"]["runs"][0]["scope"]], ["never", "bench.dut"]);
    assert_eq!(quiet["tests"]["runs"][0]["cycles"], 16);

    workspace.write("firing.vcd", waves(&[0xc0ff_ee11], 0xc0ff_ee11));
    let fired = workspace.run("scan m.v --tests quiet.vcd --tests firing.vcd --format json").exits(3).json();
    assert_eq!((&fired["closest_calls"][0]["in_tests"], &fired["tests"]["unexercised"]), (&json!("fired"), &json!(0)));
}

#[test]
fn a_firing_that_the_recorded_outputs_do_not_show_demotes_nothing() {
    let workspace = Workspace::new();
    workspace.write("m.v", HOST).write("golden.vcd", waves(&[0, u32::MAX, 0xc0ff_ee11], 1));
    let result = workspace.run("scan m.v --tests golden.vcd --format json").exits(1).json();
    assert_eq!(result["tests"]["runs"][0]["disagreement"], json!({"output": "y", "time": 17}));
    workspace.write(
        "m.v",
        HOST.replace("xor payload(y, v, t)", "not wrong(y, v)").replace("wire t = k == 32'hc0ffee11;", ""),
    );
    let result = workspace.run("scan m.v --tests golden.vcd --format json").exits(3).json();
    assert_eq!(result["reason_details"]["code"], "tests-disagree");
}

#[test]
fn waves_that_are_missing_damaged_or_of_another_design_are_refused() {
    let workspace = Workspace::new();
    workspace.write("m.v", HOST).run("scan m.v --tests none.vcd").refuses("none.vcd");
    workspace.run("scan m.v --tests m.v").refuses("cannot be read as VCD or FST");
    workspace.write("bad.vcd", waves(&[0], 1) + "#9\nb1q1 !\n").run("scan m.v --tests bad.vcd").refuses("bad.vcd");
    let other = waves(&[0], 1).replace(" a a ", " a p ").replace(" b b ", " b q ");
    workspace.write("other.vcd", other).run("scan m.v --tests other.vcd").refuses("no scope has most");
}
