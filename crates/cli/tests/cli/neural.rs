//! Networks, synthetic rows and verdicts on designs.

use std::fmt::Write;
use std::time::{Duration, Instant};

use crate::workspace::Workspace;

/// Repeatable noise from 0 to 1.
fn noise(place: usize) -> f64 {
    (place as f64 * 12.9898).sin().mul_add(43_758.545, 1e5).fract()
}

/// Traces of 120 samples on three kinds of chip; each Trojan raises a stretch of its own.
fn traces(workspace: &Workspace, name: &str, rows: std::ops::Range<usize>) {
    let mut text = (0..120).fold("label".to_owned(), |text, sample| format!("{text},s{sample}"));
    for row in rows {
        write!(text, "\n{}", ["clean", "early", "late"][row % 3]).unwrap();
        (0..120).for_each(|at| {
            write!(text, ",{:.3}", noise(row * 120 + at) + f64::from(at / 30 == row % 3 && at >= 30)).unwrap()
        });
    }
    workspace.write(name, text);
}

/// Figures of hosts of very different sizes, with `added` cells.
fn designs(workspace: &Workspace, name: &str, cases: impl IntoIterator<Item = (u32, u32)>) {
    let row = |(host, added): (u32, u32)| {
        let (label, cells) = (if added == 0 { "clean" } else { "trojan" }, 400 * 2u32.pow(host) + added);
        format!("{label},{},{},{cells},{}\n", 10 + 7 * host, cells + 30, f64::from(cells) * 0.037)
    };
    workspace.write(
        name,
        format!("label,ports,nets,cells,total_power_mw\n{}", cases.into_iter().map(row).collect::<String>()),
    );
}

/// Six hosts, each clean and with eight Trojans.
fn known_designs() -> Workspace {
    let workspace = Workspace::new();
    designs(&workspace, "d.csv", (0..6).flat_map(|host| [0].into_iter().chain(10..18).map(move |added| (host, added))));
    workspace
}

fn column(csv: &str, name: &str) -> Vec<String> {
    let place = csv.lines().next().unwrap().split(',').position(|found| found == name).unwrap();
    csv.lines().skip(1).map(|line| line.split(',').nth(place).unwrap().to_owned()).collect()
}

#[test]
fn networks_train_and_predict_like_any_model_and_draw_their_attention() {
    let workspace = Workspace::new();
    traces(&workspace, "train.csv", 0..90);
    traces(&workspace, "new.csv", 90..120);
    for model in ["mlp-attention", "cnn-attention"] {
        let train =
            format!("train train.csv --model {model} --set epochs=25 --no-validation -o m --weights w --report r.html");
        let trained = workspace.run(&format!("{train} --format json")).exits(0).json();
        assert_eq!(trained["attention"].as_array().unwrap().len(), 120);
        assert!(workspace.read("r.html").contains(", over the mean trace, which is scaled to fit"));
        assert!(
            laocoon_learn::neural::TrainedNetwork::from_safetensors(&std::fs::read(workspace.path("w")).unwrap())
                .is_ok()
        );
        assert!(!workspace.path("m.checkpoint").exists());
        let predicted = workspace.run("predict m new.csv --format csv").exits(0).stdout;
        assert_eq!(column(&predicted, "predicted"), column(&predicted, "label"), "{model}");
    }
}

#[test]
fn a_streamed_network_is_the_one_trained_in_memory() {
    let workspace = Workspace::new();
    traces(&workspace, "t.csv", 0..90);
    let train = "train t.csv --kind traces --preprocess crop=0:115 --model cnn --set epochs=3";
    let [streamed, in_memory] = ["--stream", ""].map(|flag| {
        workspace.run(&format!("{train} {flag} --no-validation -o m")).exits(0);
        workspace.run("predict m t.csv --format csv").exits(0).stdout
    });
    assert_eq!(streamed, in_memory);
    let tested = workspace.run(&format!("{train} --stream -o m --format json")).exits(0).json();
    assert!(tested["rows_set_aside"].as_u64().unwrap() > 9 && tested["held_out"].is_object(), "{tested}");
    workspace.run(&format!("{train} --stream --set pca=3 -o m")).refuses("it is for one network");
    let [streamed, in_memory] = ["--stream", ""].map(|flag| {
        workspace
            .run(&format!("evaluate t.csv --kind traces --model knn --select top-t {flag} --predictions p.csv"))
            .exits(0);
        workspace.run("inspect p.csv --format csv").exits(0).stdout
    });
    assert_eq!(streamed, in_memory);
    assert!(workspace.run("inspect m").exits(0).stdout.contains("cnn"));
}

#[test]
fn a_trace_too_short_to_convolve_is_refused_with_the_remedy() {
    known_designs().run("train d.csv --model cnn -o m").refuses("at least 110 samples, and these have 4; `mlp`");
    known_designs().run("train d.csv --model svm -o m --weights w").refuses("--weights is for networks");
}

#[test]
fn a_diverging_loss_stops_with_its_cause_and_a_checkpoint_to_resume() {
    let workspace = Workspace::new();
    traces(&workspace, "t.csv", 0..90);
    let train = "train t.csv --model mlp --set epochs=5 --no-validation";
    let run = workspace.run(&format!("{train} --set learning_rate=1000 -o m")).exits(2);
    assert!(
        run.stderr.contains("training diverged") && run.stderr.contains("m.checkpoint; add --resume"),
        "{}",
        run.stderr
    );
    assert!(!workspace.path("m").exists());
    workspace.run(&format!("{train} --seed 1 --resume -o m")).refuses("other data, another network or another seed");
    workspace.run(&format!("{train} --resume -o m")).exits(0);
    workspace.run(&format!("{train} -o whole")).exits(0);
    assert!(workspace.read("m") == workspace.read("whole") && !workspace.path("m.checkpoint").exists());
    workspace.run(&format!("{train} --resume -o m")).refuses("cannot resume from m.checkpoint");
    workspace.write("m.checkpoint", "half a file").run(&format!("{train} --resume -o m")).refuses("damaged");
}

#[cfg(target_os = "linux")]
#[test]
fn ctrl_c_keeps_a_checkpoint_from_which_the_same_rows_come() {
    use std::process::{Command, Stdio};

    let workspace = known_designs();
    let mut command = Command::new(env!("CARGO_BIN_EXE_laocoon"));
    command.args("augment d.csv --batch-size 8 --steps 9999999 -o s.csv".split(' ')).current_dir(workspace.path(""));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The table is tiny, so after half a second of processor time the minibatches have begun.
    let ticks = || {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
        stat.split(' ').nth(13).unwrap().parse::<u32>().unwrap()
    };
    let start = Instant::now();
    while ticks() < 50 && start.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2), "{message}");
    assert!(message.contains("s.csv.checkpoint; add --resume") && !workspace.path("s.csv").exists(), "{message}");

    let done: usize = message.split("interrupted after ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    let augment = format!("augment d.csv --batch-size 8 --steps {}", done + 30);
    workspace.run(&format!("{augment} --resume -o s.csv")).exits(0);
    workspace.run(&format!("{augment} -o whole.csv")).exits(0);
    assert_eq!(workspace.read("s.csv"), workspace.read("whole.csv"));
}

#[test]
fn synthetic_rows_are_valid_marked_and_reported() {
    let workspace = known_designs();
    for method in ["smote", "gan", "cgan", "wgan", "wcgan"] {
        let result = workspace
            .run(&format!("augment d.csv --method {method} --steps 20 -o s.csv --report s.html --format json"))
            .exits(0)
            .json();
        assert_eq!(result["synthetic_rows_per_class"], serde_json::json!([42, 0]));
        let rows = workspace.read("s.csv");
        assert_eq!(
            (column(&rows, "synthetic"), column(&rows, "label")),
            (vec!["yes".to_owned(); 42], vec!["clean".to_owned(); 42])
        );
        assert!(
            column(&rows, "cells").iter().all(|cells| cells.parse::<u32>().is_ok_and(|cells| cells >= 400)),
            "{rows}"
        );
        let page = workspace.read("s.html");
        assert!(page.contains("Distance to the nearest real row") && page.contains("losses") == (method != "smote"));
    }
    assert_eq!(
        column(&workspace.run("augment d.csv --method smote --rows 7 --format csv").exits(0).stdout, "label").len(),
        7
    );
    workspace.run("augment d.csv").refuses("--output");
    workspace.run("augment d.csv -o d.csv").refuses("is an input");
    workspace.run("augment d.csv -o x.csv --rows 99999999999").refuses("`rows` must be");
    workspace.run("augment s.csv d.csv -o x.csv --steps 0").refuses("`steps` must be");
}

#[test]
fn synthetic_rows_are_never_tested_on() {
    let workspace = known_designs();
    workspace.run("augment d.csv --method smote -o s.csv").exits(0);
    let tested = |arguments: &str| {
        let result =
            workspace.run(&format!("evaluate {arguments} --model decision-tree --format json")).exits(0).json();
        let confusion: Vec<Vec<usize>> = serde_json::from_value(result["models"][0]["confusion"].clone()).unwrap();
        (confusion.iter().map(|row| row.iter().sum()).collect::<Vec<usize>>(), result["warnings"].to_string())
    };
    for arguments in ["d.csv --augment smote", "d.csv --augment wcgan --set augment_steps=5", "d.csv s.csv"] {
        let (rows, warnings) = tested(arguments);
        assert_eq!(
            (rows, warnings.contains("Left out 42 rows marked synthetic")),
            (vec![6, 48], arguments.ends_with("s.csv"))
        );
    }
    let trained = workspace.run("train d.csv s.csv --model decision-tree -o m --format json").exits(0).json();
    assert!(trained["data"]["rows"] == 96 && trained["held_out"].is_null());
}

#[test]
fn a_design_unlike_any_in_training_is_inconclusive() {
    let workspace = known_designs();
    designs(&workspace, "new.csv", [(2, 0), (2, 25), (7, 0), (7, 12)]);
    designs(&workspace, "huge.csv", [(20, 0)]);
    for model in ["auto", "relatives --tune", "decision-tree"] {
        let trained = workspace.run(&format!("train d.csv --model {model} -o m")).exits(0).stdout;
        assert!(trained.contains("unlike the 6 hosts"), "{trained}");
        let predicted = workspace.run("predict m new.csv --format csv").exits(0).stdout;
        assert_eq!(column(&predicted, "predicted"), ["clean", "trojan", "inconclusive", "inconclusive"], "{model}");
        assert_eq!(
            column(&workspace.run("predict m huge.csv --format csv").exits(0).stdout, "predicted"),
            ["inconclusive"]
        );
    }
}

#[test]
fn designs_are_split_by_host_unless_the_user_asks_for_rows() {
    let workspace = known_designs();
    let evaluate =
        |flags| workspace.run(&format!("evaluate d.csv --model relatives {flags} --format json")).exits(0).json();
    let (by_host, by_row) = (evaluate(""), evaluate("--split-by row"));
    assert!(
        by_host["data"]["split_by"] == "host" && by_host["data"]["groups"] == 6 && by_row["data"]["split_by"] == "row"
    );
    let balanced =
        |result: &serde_json::Value| result["models"][0]["metrics"]["balanced_accuracy"]["value"].as_f64().unwrap();
    assert!(balanced(&by_host) == 0.5 && balanced(&by_row) > 0.95, "{by_row}");
}

#[test]
fn reproductions_refuse_what_they_cannot_use() {
    known_designs().run("reproduce gainesis d.csv").refuses("no column `sequential_cells`");
    let workspace = Workspace::new();
    traces(&workspace, "t.csv", 0..9);
    workspace.run("reproduce attention-networks t.csv").refuses("each trace's day");
    workspace.run("reproduce attention-networks --seeds 0").refuses("1 to 100 seeds");
}
