//! Outputs land together or not at all, never replace an input, and never share a name.

use crate::workspace::{Run, Workspace};

const CLEAN: &str = "module m(input [7:0] k, input a, b, output y);\nor host(y, a, b);\nendmodule";
const INFECTED: &str = "module m(input [7:0] k, input a, b, output y);
or host(v, a, b);
and trigger(t, k[0], k[1], k[2], k[3], k[4], k[5], k[6], k[7]);
xor payload(y, v, t);
endmodule";
const TRACES: &str = "simulate traces --chips 4 --golden 2 --traces 8 --samples 64 -o sim";

fn with_inputs() -> Workspace {
    let workspace = Workspace::new();
    let lot = workspace.run("simulate rings --chips 12 --infected 6 --readings 3 --grid 2x4").exits(0).stdout;
    workspace.write("raw/a.csv", &lot).write("lot", &lot).write("manifest.csv", "file\nraw/a.csv\n");
    workspace.write("clean.v", CLEAN).write("infected.v", INFECTED).write("wrapper.v", "`include \"clean.v\"\n");
    workspace.write("mine.cells", "FLIP: O = !I").write("hosts/a.v", CLEAN).write("hosts/a.labels", "NO_TROJAN\n");
    workspace
}

#[test]
fn no_output_replaces_a_file_that_was_read() {
    let workspace = with_inputs();
    let files = workspace.files();
    for (command, input) in [
        ("features raw -o raw/a.csv", "raw/a.csv"),
        ("features raw -o hosts/../raw/a.csv", "raw/a.csv"),
        ("train manifest.csv --model knn -o raw/a.csv", "raw/a.csv"),
        ("train manifest.csv --model mlp -o m --checkpoint raw/a.csv --resume", "raw/a.csv"),
        ("screen lot --report lot", "lot"),
        ("scan wrapper.v -o clean.v", "clean.v"),
        ("scan clean.v --lib mine.cells -o mine.cells", "mine.cells"),
        ("train scan hosts -o hosts/a.labels", "hosts/a.labels"),
    ] {
        let before = workspace.read(input);
        workspace.run(command).refuses("is an input");
        assert_eq!(workspace.read(input), before, "{command}");
    }
    assert_eq!(workspace.files(), files);
}

#[cfg(unix)]
#[test]
fn a_link_to_an_input_is_that_input() {
    let workspace = with_inputs();
    std::os::unix::fs::symlink("raw", workspace.path("soft")).unwrap();
    std::fs::hard_link(workspace.path("raw/a.csv"), workspace.path("hard.csv")).unwrap();
    workspace.run("features raw/a.csv -o soft/a.csv").refuses("is an input");
    workspace.run("features raw/a.csv -o hard.csv").refuses("is an input");
    let piped = Run::of(&mut workspace.shell("$0 scan clean.v --format iccad -o /dev/stdout --report /dev/null | cat"));
    assert_eq!(piped.stdout, "NO_TROJAN\n");
}

#[test]
fn two_outputs_never_share_a_name() {
    let workspace = with_inputs();
    let files = workspace.files();
    for command in [
        "train lot --model knn -o same --report ./same",
        "train lot --model mlp -o m --weights m.checkpoint",
        "scan infected.v --golden clean.v --prove --proofs p -o p/infected-1.vcd",
        &format!("{TRACES} --report sim/lot.csv"),
        &format!("{TRACES} --report sim"),
    ] {
        workspace.run(command).refuses("two outputs");
    }
    assert_eq!(workspace.files(), files);
    workspace.run(&format!("{TRACES} --report sim/lot.html")).exits(0);
}

#[test]
fn an_output_that_cannot_be_written_is_refused_before_the_work() {
    // The training would take days.
    let train = "train lot --model mlp --set epochs=100000 --set patience=0 --tune";
    with_inputs().run(&format!("{train} -o m --report absent/m.html")).refuses("cannot write absent/m.html");
}

#[test]
fn a_command_that_fails_changes_no_file() {
    let workspace = with_inputs();
    workspace.run(TRACES).exits(0);
    std::fs::remove_file(workspace.path("sim/chip4.npy")).unwrap();
    workspace.write("sim/chip4.npy/kept", "").write("proofs/infected-1.vcd/kept", "");
    let files = workspace.files();
    let first_chip = || std::fs::read(workspace.path("sim/chip1.npy")).unwrap();
    let before = first_chip();
    workspace.run(&format!("{TRACES} --seed 2")).refuses("chip4.npy");
    workspace.run("scan infected.v --golden clean.v --prove --proofs proofs -o result").refuses("infected-1.vcd");
    assert!(first_chip() == before && !workspace.path("proofs/infected-1.tb.sv").exists());
    assert_eq!(workspace.files(), files);
}

#[test]
fn earlier_proofs_are_removed_and_other_files_stay() {
    let workspace = with_inputs();
    let scan = "scan d.v --golden clean.v --prove --proofs p";
    workspace.write("d.v", INFECTED).run(scan).exits(1);
    assert!(workspace.path("p/d-1.vcd").exists());
    workspace.write("p/d-2.tb.sv", "module mine;").write("p/d-2.vcd", "mine").write("d.v", CLEAN).run(scan).exits(0);
    assert!(!workspace.path("p/d-1.vcd").exists() && !workspace.path("p/d-1.tb.sv").exists());
    assert_eq!(workspace.read("p/d-2.vcd"), "mine");
}

#[test]
fn the_rest_of_an_earlier_lot_is_pointed_out() {
    let workspace = Workspace::new();
    assert_eq!(workspace.run(TRACES).exits(0).stderr, "");
    let fewer = workspace.run(&TRACES.replace("--chips 4", "--chips 3")).exits(0);
    assert!(fewer.stderr.contains("chip4.npy, of an earlier lot"), "{}", fewer.stderr);
}

#[test]
fn statistics_are_never_counted_twice() {
    let workspace = Workspace::new();
    workspace.run(TRACES).exits(0);
    workspace.run("features sim/lot.csv --statistics -o saved.json").exits(0);
    workspace.write("copy.json", workspace.read("saved.json"));
    for again in ["saved.json", "./saved.json", "copy.json", "sim/lot.csv"] {
        workspace.run(&format!("features saved.json {again}")).refuses("listed twice");
    }
    workspace.run("features saved.json sim/golden.csv").exits(0);
}

#[test]
fn counts_that_no_machine_could_hold_are_refused() {
    let workspace = Workspace::new();
    workspace.run("insert --example --count 99999999999 -o made").refuses("--count must be from 1 to 100000");
    workspace.run("insert --example --threads 99999999999").refuses("--threads must be at most");
    assert!(workspace.files().is_empty());
}
