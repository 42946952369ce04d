//! Designs as they are delivered: with macros, lists and folders. None of these needs the RTL front end.

use serde_json::json;

use crate::workspace::Workspace;

const TROJAN: &str = "and trigger(t, k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7]); xor payload(y, v, t);";

/// The body is on line 3, and drives `y` from `v`.
fn design(body: &str) -> String {
    format!("module m(input [7:0] k, input a, b, output y);\nor host(v, a, b);\n{body}\nendmodule")
}

fn with_golden() -> Workspace {
    let workspace = Workspace::new();
    workspace.write("golden.v", design("buf (y, v);"));
    workspace
}

#[test]
fn a_trojan_in_another_build_is_found_and_its_macro_named() {
    let workspace = with_golden();
    workspace.write("m.v", design(&format!("`ifdef FPGA {TROJAN} `else buf (y, v); `endif")));
    let result = workspace.run("scan m.v --golden golden.v --format json").exits(1).json();
    assert_eq!(result["reason_details"]["code"], "in-other-build");
    assert_eq!(result["builds"][0]["choices"], json!([{"code": "define", "name": "FPGA"}]));
    assert_eq!(result["findings"][0]["gates"][0]["location"]["line"], 3);
    let given = workspace.run("scan m.v --golden golden.v -D FPGA --format json").exits(1).json();
    assert_eq!(given["reason_details"]["code"], "differs-from-golden");
    // Each build of the golden design is trusted.
    workspace.run("scan m.v --golden m.v").exits(0);
}

#[test]
fn assertions_and_a_vendors_cell_cost_no_clear_but_a_force_does() {
    let workspace = Workspace::new();
    let options = "`ifdef ASIC VENDOR u(.I(v), .O(y)); `else buf (y, v); `endif `ifndef SYNTHESIS always @* assert (y == v); `endif";
    workspace.write("m.v", design(options));
    assert_eq!(workspace.run("scan m.v --format json").exits(0).json()["builds"][0]["boxes"], json!(["VENDOR"]));
    workspace.write("m.v", design("buf (y, v); `ifndef SYNTHESIS always @* if (&k) force y = 0; `endif"));
    let result = workspace.run("scan m.v --format json").exits(3).json();
    assert_eq!(result["reason_details"]["lines"], json!([{"file": "m.v", "line": 3, "last_line": 3}]));
    assert_eq!(result["warning_details"][0]["text"]["code"], "simulator-only");
}

#[test]
fn a_replay_holds_the_design_unless_its_file_holds_nothing_else() {
    let workspace = with_golden();
    for (extra, names_file) in [("", true), ("initial $display(1);", false), ("buf #($fopen(\"M\")) (w, a);", false)] {
        workspace.write("m.v", design(&format!("{TROJAN} {extra}")));
        let text = workspace.run("scan m.v --golden golden.v --prove").exits(1).stdout;
        assert_eq!(text.contains("iverilog -o replay m.v "), names_file, "{text}");
        assert!(text.contains("iverilog -o replay") && !workspace.read("laocoon-proofs/m-1.tb.sv").contains("$fopen"));
    }
}

#[test]
fn a_list_or_a_folder_of_files_that_need_one_another_is_one_design() {
    let workspace = with_golden();
    workspace.write("ip/m.v", design("`include \"body.vh\"")).write("ip/inc/body.vh", "s u(v, y);");
    workspace.write("ip/sub/s.v", "module s(input i, output o); buf (o, i); endmodule");
    workspace.write("files.f", "+incdir+ip/inc ip/m.v ip/sub/s.v");
    for given in ["-f files.f", "ip", "ip --one-design", "ip/m.v ip/sub/s.v -I ip/inc --one-design"] {
        let result = workspace.run(&format!("scan {given} --golden golden.v --format json")).exits(0).json();
        assert_eq!(result["design"], "m", "{given}");
    }
    for given in ["-f files.f", "ip"] {
        assert_eq!(workspace.run(&format!("inspect {given} --format json")).exits(0).json()["cells"], 2);
    }
}

#[test]
fn a_folder_of_designs_is_searched_to_any_depth() {
    let workspace = with_golden();
    workspace
        .write("all/ok.v", design("buf (y, v);"))
        .write("all/a/b/bad.tb.v", design(TROJAN))
        .write("all/notes.txt", "");
    let result = workspace.run("scan all --golden golden.v --format json").exits(1).json();
    assert_eq!((result["designs"].as_array().unwrap().len(), &result["left_out"]), (2, &json!(["all/notes.txt"])));
}
