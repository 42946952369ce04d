use serde_json::json;

use crate::workspace::Workspace;

const CLEAN: &str = "module m(input [7:0] k, input a, b, output y);\nor host(y, a, b);\nendmodule";
const INFECTED: &str = "module m(input [7:0] k, input a, b, output y);
or host(v, a, b);
and trigger(t, k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7]);
xor payload(y, v, t);
endmodule";

fn pair() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("clean.v", CLEAN).write("infected.v", INFECTED);
    workspace
}

#[test]
fn every_format_names_the_gates_and_the_status_follows_the_verdict() {
    let workspace = pair();
    let scan = |flags: &str| workspace.run(&format!("scan infected.v --golden clean.v {flags}")).exits(1);
    assert_eq!(scan("--format iccad").stdout, "TROJANED\nTROJAN_GATES\ntrigger\npayload\nEND_TROJAN_GATES\n");
    let text = scan("--report page.html").stdout;
    assert!(
        text.starts_with("infected.v is suspect") && text.contains("flips y") && text.contains("infected.v:3-4"),
        "{text}"
    );
    assert!(workspace.read("page.html").contains("<svg"));
    assert_eq!(scan("--format json").json()["findings"][0]["payloads"], json!([{"net": "y", "effect": "flip"}]));
    assert!(scan("--format csv").stdout.ends_with(",payload,xor2,payload,added,infected.v,4\n"));
    let result = &scan("--format sarif").json()["runs"][0]["results"][0];
    let place = json!({"artifactLocation": {"uri": "infected.v"}, "region": {"startLine": 4}});
    assert_eq!((&result["level"], &result["locations"][0]["physicalLocation"]), (&json!("error"), &place));
    assert_eq!(workspace.run("scan clean.v --golden clean.v --format iccad").exits(0).stdout, "NO_TROJAN\n");
    workspace.run("inspect clean.v --format sarif").refuses("for `scan` only");
}

#[test]
fn the_contests_call_writes_its_result_file() {
    let workspace = pair();
    assert_eq!(workspace.run("-netlist clean.v -output result.txt").exits(0).stdout, "");
    assert_eq!(workspace.read("result.txt"), "NO_TROJAN\n");
    workspace.run("-netlist clean.v -output clean.v").refuses("is an input");
}

#[test]
fn the_detector_finds_an_inserted_trojan_and_its_testbench_is_no_design() {
    let workspace = Workspace::new();
    workspace.run("insert --example --trigger comparator --payload flip -o infected/").exits(0);
    let result = workspace.run("scan infected --format json").exits(1).json();
    assert_eq!((result["designs"].as_array().unwrap().len(), &result["errors"]), (1, &json!([])));
    assert!(result["designs"][0]["p_value"].as_f64() <= result["designs"][0]["false_alarm"].as_f64());
    workspace.run("scan infected --false-alarm 1e-9").refuses("false-alarm rate below");
    workspace.write("model.json", "{}").run("scan infected --model model.json").refuses("model.json");
}

#[test]
fn one_bad_file_costs_no_other_its_result() {
    let workspace = pair();
    workspace.write("broken.v", "module m(input a);\nnonsense u(.A(a));\nendmodule");
    let result = workspace.run("scan broken.v infected.v clean.v --golden clean.v --format json").exits(1).json();
    assert_eq!([&result["designs"][0]["verdict"], &result["designs"][1]["verdict"]], ["suspect", "clear"]);
    assert!(result["errors"][0]["message"].as_str().unwrap().starts_with("broken.v:2: unknown cell"));
    let listed = workspace.run("scan broken.v clean.v --golden clean.v --format iccad").exits(2).stdout;
    assert_eq!(listed, "DESIGN clean.v\nNO_TROJAN\nDESIGN broken.v\nINCONCLUSIVE\n");
    workspace.run("scan broken.v").refuses("broken.v:2");
}

#[test]
fn proofs_of_designs_with_one_name_keep_apart() {
    let workspace = pair();
    workspace.write("other/infected.v", INFECTED).run("scan infected.v other --golden clean.v --prove").exits(1);
    for name in ["infected-1", "infected.2-1"] {
        assert!(workspace.read(&format!("laocoon-proofs/{name}.tb.sv")).contains("dut.t === 1'b1"));
        assert!(workspace.read(&format!("laocoon-proofs/{name}.vcd")).contains("$enddefinitions"));
    }
}

#[test]
fn names_stay_text_in_every_file() {
    let workspace = pair();
    let hostile = INFECTED
        .replace("trigger(t", r#"\<script>alert(1)</script> (\";$system("x");`include$end[a](b){0} "#)
        .replace("payload(y, v, t)", r#"\=1+1 (y, v, \";$system("x");`include$end[a](b){0} )"#);
    workspace.write("a#b.v", hostile);
    let scan = |flags: &str| workspace.run(&format!("scan a#b.v --golden clean.v {flags}")).exits(1);
    assert!(scan("--format csv --report page.html --prove").stdout.contains(",'=1+1,"));
    assert!(!workspace.read("page.html").contains("<script"));
    let testbench = workspace.read("laocoon-proofs/a#b-1.tb.sv");
    let mut words = testbench.split([' ', '\n']).filter(|word| word.contains("$system")).peekable();
    assert!(
        words.peek().is_some() && words.all(|word| word.contains("\\_;$system")) && !testbench.contains("`include")
    );
    assert!(!workspace.read("laocoon-proofs/a#b-1.vcd").contains("include$end"));
    let result = &scan("--format sarif").json()["runs"][0]["results"][0];
    assert!(result["message"]["text"].as_str().unwrap().contains("[a] (b){{0}}"));
    assert_eq!(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "a%23b.v");
}

#[test]
fn a_large_finding_is_drawn_as_a_few_blocks() {
    let workspace = pair();
    let chain: String =
        (0..2000).map(|n| format!("xor g{n}(n{}, n{n}, k[{}]); or f{n}(o{n}, n{n}, a);\n", n + 1, n % 8)).collect();
    workspace.write("large.v", CLEAN.replace("endmodule", &format!("and first(n0, a, b);\n{chain}endmodule")));
    workspace.run("scan large.v --golden clean.v --report page.html").exits(1);
    let page = workspace.read("page.html");
    assert!((1..=48).contains(&page.matches("<rect").count()) && page.contains("4001 gates") && page.len() < 100_000);
}

#[test]
fn the_demo_scans_an_example_and_fires_it() {
    let workspace = Workspace::new();
    let scan = &workspace.run("demo --format json").exits(0).json()["scan"];
    assert_eq!([&scan["verdict"], &scan["findings"][0]["proof"]["outcome"]], ["suspect", "fired"]);
    assert!(workspace.read("laocoon-demo-scan.html").contains("<svg"));
}
