//! A closed pipe, a full disk and an interrupt.
#![cfg(unix)]

use std::os::unix::process::ExitStatusExt;
use std::time::{Duration, Instant};

use crate::workspace::{Run, Workspace};

#[test]
fn a_closed_pipe_changes_neither_the_status_nor_the_report() {
    let workspace = Workspace::new();
    workspace.run("simulate rings --chips 40 --infected 4 --trojan-size 20 -o lot.csv").exits(0);
    let commands = [
        ("simulate rings", 0),
        ("inspect lot.csv --format json", 0),
        ("screen lot.csv --format csv --report lot.html", 1),
        ("completions zsh", 0),
        ("--help", 0),
    ];
    for (command, status) in commands {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let run = Run::of(workspace.shell(&format!("exec $0 -q {command}")).stdout(writer)).exits(status);
        assert_eq!(run.stderr, "");
    }
    assert!(workspace.read("lot.html").ends_with("</html>"));
}

#[test]
fn a_full_disk_leaves_the_earlier_output_and_no_other_file() {
    let workspace = Workspace::new();
    workspace.run("simulate rings --chips 16 --infected 8 --readings 2 -o lot.csv").exits(0);
    let commands = [
        "simulate rings -o old",
        "features lot.csv -o old",
        "train lot.csv --model knn -o old",
        "augment lot.csv --method smote -o old",
        "screen lot.csv --report old",
    ];
    for command in commands {
        workspace.write("old", "earlier");
        Run::of(&mut workspace.shell(&format!("ulimit -f 1; exec $0 {command}"))).refuses("cannot write old");
        assert_eq!(workspace.read("old"), "earlier");
        assert_eq!(workspace.files(), ["lot.csv", "old"]);
    }
    Run::of(&mut workspace.shell("ulimit -f 1; exec $0 simulate rings > printed")).refuses("cannot print the result");
}

#[test]
fn an_interrupt_leaves_the_earlier_output_and_no_other_file() {
    for signal in [2, 15] {
        let workspace = Workspace::new();
        workspace.write("chip1.npy", "earlier");
        let script = "exec $0 simulate traces --chips 1 --golden 0 --traces 5000000 --samples 64 -o .";
        let mut child = workspace.shell(script).spawn().unwrap();
        let start = Instant::now();
        while workspace.files().len() < 2 {
            assert!(start.elapsed() < Duration::from_secs(60) && child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(2));
        }
        Run::of(&mut workspace.shell(&format!("kill -{signal} {}", child.id()))).exits(0);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert_eq!(workspace.files(), ["chip1.npy"]);
        assert_eq!(workspace.read("chip1.npy"), "earlier");
    }
}

#[test]
fn a_command_that_prints_rows_still_writes_its_report() {
    let workspace = Workspace::new();
    let rows = workspace.run("simulate rings --readings 4 --report rings.html").exits(0).stdout;
    workspace.write("lot.csv", rows).run("features lot.csv --report features.html").exits(0);
    workspace.run("simulate traces --traces 2 --report traces.html").exits(0);
    assert_eq!(workspace.files(), ["features.html", "lot.csv", "rings.html", "traces.html"]);
}

#[test]
fn completions_name_commands_options_and_models() {
    for shell in ["bash", "zsh", "fish"] {
        let script = Workspace::new().run(&format!("completions {shell}")).exits(0).stdout;
        assert!(["screen", "false-alarm", "random-forest"].iter().all(|word| script.contains(word)), "{shell}");
    }
}
