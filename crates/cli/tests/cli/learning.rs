//! `train`, `predict`, `evaluate` and `reproduce supervised-rings`.

use itertools::Itertools;

use crate::workspace::Workspace;

/// Two rings of one simulated reading, slowed by `slowing` percent.
fn reading(chip: usize, repeat: usize, slowing: f64) -> String {
    let wobble = |ring: usize| ((chip * 31 + repeat * 7 + ring * 3) as f64).sin();
    let speed = 200.0 + 6.0 * (chip as f64).sin() - 2.0 * slowing;
    format!("{:.3},{:.3}", speed + wobble(1), 1.1 * speed + wobble(2))
}

/// `lot.csv` has twelve chips, each read twice clean and twice infected.
fn workspace() -> Workspace {
    let line = |(chip, repeat): (usize, usize)| {
        let (label, slowing) = [("clean", 0.0), ("trojan", 10.0)][repeat % 2];
        format!("c{chip},{label},{}\n", reading(chip, repeat, slowing))
    };
    let workspace = Workspace::new();
    workspace.write("lot.csv", format!("chip,label,ro1,ro2\n{}", (0..12).cartesian_product(0..4).map(line).join("")));
    workspace.write("new.csv", "ro2,ro1\n221,201\n197,179\n");
    workspace
}

fn predicted(workspace: &Workspace) -> Vec<String> {
    let output = workspace.run("predict m.model new.csv --format csv").exits(0).stdout;
    let column = output.lines().next().unwrap().split(',').position(|name| name == "predicted").unwrap();
    output.lines().skip(1).map(|line| line.split(',').nth(column).unwrap().to_owned()).collect()
}

#[test]
fn a_trained_model_labels_new_rows() {
    let workspace = workspace();
    for model in ["", "--model random-forest", "--model svm --tune", "--model voting --set members=knn+svm"] {
        workspace.run(&format!("train lot.csv {model} --output m.model")).exits(0);
        assert_eq!(predicted(&workspace), ["clean", "trojan"], "{model}");
    }
}

#[test]
fn a_grid_is_searched_and_a_given_setting_is_left_alone() {
    let workspace = workspace();
    let result =
        workspace.run("train lot.csv --model logistic-l1 --grid c=1e-6,1 -o m.model --format json").exits(0).json();
    assert_eq!(result["choice"]["winner"]["label"], "c=1");
    let result = workspace.run("train lot.csv --model svm --tune --set C=3 -o m.model --format json").exits(0).json();
    assert_eq!(result["choice"]["trials"].as_array().unwrap().len(), 5);
    assert_eq!(result["choice"]["winner"]["pipeline"]["c"], 3.0);
}

#[test]
fn class_weights_move_the_boundary() {
    let workspace = workspace();
    workspace.write("new.csv", "ro1,ro2\n190,209\n");
    for label in ["clean", "trojan"] {
        workspace.run(&format!("train lot.csv --model logistic --class-weight {label}=20 -o m.model")).exits(0);
        assert_eq!(predicted(&workspace), [label]);
    }
}

#[test]
fn labels_may_be_numbers_in_a_column_of_any_name() {
    let workspace = workspace();
    workspace.write(
        "lot.csv",
        workspace.read("lot.csv").replace("label", "class").replace("clean", "0").replace("trojan", "1"),
    );
    workspace.run("train lot.csv -o m.model").refuses("--label");
    let result = workspace.run("train lot.csv --label class -o m.model --format json").exits(0).json();
    assert_eq!(result["columns"], serde_json::json!(["ro1", "ro2"]));
    assert_eq!(predicted(&workspace), ["0", "1"]);
}

#[test]
fn the_thread_count_changes_no_byte() {
    let workspace = workspace();
    let [one, three] = [1, 3].map(|threads| {
        workspace.run(&format!("train lot.csv --model random-forest -o m.model --seed 7 --threads {threads}")).exits(0);
        (
            workspace.read("m.model"),
            workspace.run(&format!("evaluate lot.csv --format json --threads {threads}")).exits(0).stdout,
        )
    });
    assert_eq!(one, three);
    workspace.run("train lot.csv --model random-forest -o other.model --seed 8").exits(0);
    assert_ne!(workspace.read("other.model"), one.0);
}

#[test]
fn evaluate_reports_intervals_the_baseline_and_curves() {
    let workspace = workspace();
    let result = workspace
        .run("evaluate lot.csv --model knn,logistic --repeats 2 --format json --report r.html")
        .exits(0)
        .json();
    assert_eq!((&result["data"]["split_by"], &result["splits"]), (&"chip".into(), &10.into()));
    let model = &result["models"][1];
    assert_eq!(model["confusion"], serde_json::json!([[48, 0], [0, 48]]));
    assert!(model["metrics"]["fpr"]["high"].as_f64().unwrap() > 0.2);
    assert_eq!(model["baseline"]["accuracy"], 0.5);
    let page = workspace.read("r.html");
    assert!(
        ["ROC", "Precision and recall", "Learning curve", "confusion matrix"].iter().all(|part| page.contains(part))
    );
    assert!(workspace.run("evaluate lot.csv --test-share 0.3").exits(0).stdout.contains("always trojan"));
}

#[test]
fn mistakes_are_refused_and_leave_the_earlier_model_as_it_was() {
    let workspace = workspace();
    workspace.run("train lot.csv -o m.model").exits(0);
    let model = workspace.read("m.model");
    workspace
        .write("one.csv", "label,ro1\nclean,1\nclean,2\n")
        .write("narrow.csv", "ro1\n200\n")
        .write("wide.csv", "200,220,3\n");
    workspace
        .write("cut.model", &model[..model.len() / 2])
        .write("new.model", model.replacen("\"version\":1", "\"version\":999", 1));
    for (arguments, cause) in [
        ("train one.csv -o m.model", "one class"),
        ("train lot.csv --model forest -o m.model", "random-forest"),
        ("train lot.csv --model svm --set c=-1 -o m.model", "`c` must be a number above 0"),
        ("train lot.csv --model svm --grid c=1,-1 -o m.model", "`c` must be a number above 0"),
        ("train lot.csv --model svm --set k=1 -o m.model", "no setting `k`"),
        ("train lot.csv -o lot.csv", "is an input"),
        ("evaluate lot.csv --folds 1", "at least 2"),
        ("evaluate lot.csv --split-by wafer", "no column `wafer`"),
        ("predict m.model narrow.csv", "it lacks `ro2`"),
        ("predict m.model wide.csv", "no header and 3 columns"),
        ("predict cut.model new.csv", "cut.model: the model file is damaged"),
        ("predict new.model new.csv", "upgrade"),
        ("predict new.csv m.model", "not a model file"),
    ] {
        workspace.run(arguments).refuses(cause);
    }
    assert_eq!(workspace.read("m.model"), model);
}

#[test]
fn labels_stay_text_in_pages_and_spreadsheets() {
    let workspace = workspace();
    workspace.write("lot.csv", workspace.read("lot.csv").replace("trojan", "=<b>x"));
    for command in ["train lot.csv -o m.model", "predict m.model lot.csv", "evaluate lot.csv --model knn"] {
        workspace.run(&format!("{command} --report r.html")).exits(0);
        assert!(workspace.read("r.html").contains("=&lt;b&gt;x") && !workspace.read("r.html").contains("<b>x"));
    }
    assert_eq!(predicted(&workspace), ["clean", "'=<b>x"]);
}

#[test]
fn a_setting_goes_to_the_models_that_have_it() {
    let workspace = Workspace::new();
    workspace.run("simulate rings --chips 12 --infected 6 --grid 2x2 --readings 2 -o lot.csv").exits(0);
    let evaluate = |options: &str| workspace.run(&format!("evaluate lot.csv --model knn,logistic {options}"));
    evaluate("--set p=1 --set c=10 --grid k=1,3").exits(0);
    evaluate("--set k=0").refuses("`k` must be");
    evaluate("--set c=0").refuses("`c` must be");
    evaluate("--set trees=3").refuses("no setting `trees`");
}

#[test]
fn a_reproduction_without_its_data_says_where_to_get_it() {
    Workspace::new().run("reproduce supervised-rings").refuses("github.com/GiovanniCornejo/ROBased-TrojanDetection");
    Workspace::new().run("reproduce gainesis").refuses("github.com/Kkalais/Hardware-Trojan-Detection");
}

#[test]
fn the_reproduction_drops_a_repeated_chip_and_scores_both_protocols() {
    let workspace = Workspace::new();
    for chip in 0..10 {
        let line = |row: usize| reading(chip % 9, row, (row % 24) as f64) + "\n";
        workspace.write(&format!("chips/Chip{chip}.csv"), (0..25).map(line).join(""));
    }
    let result =
        workspace.run("reproduce supervised-rings chips --trials 3 --format json --report r.html").exits(0).json();
    assert_eq!(
        (&result["chips"], &result["warnings"][0]),
        (&9.into(), &"Chip9 repeats Chip0, and is left out.".into())
    );
    let row = |method: &str| result["results"].as_array().unwrap().iter().find(|row| row["method"] == method).unwrap();
    assert_eq!(row("always-infected")["unseen_chips"]["accuracy"]["mean"], 0.92);
    let fpr = |protocol: &str| row("knn")[protocol]["fpr"]["mean"].as_f64().unwrap();
    assert!(fpr("all_chips") < fpr("unseen_chips"));
    assert!(fpr("random_rows") <= fpr("unseen_chips"));
    workspace
        .write("chips/Chip0.csv", "200,220\n")
        .run("reproduce supervised-rings chips")
        .refuses("Chip0 has 1 readings");
}
