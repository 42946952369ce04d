use laocoon_insert::EXAMPLE_HOST;

use crate::workspace::Workspace;

#[test]
fn a_model_trained_on_inserted_trojans_scans() {
    let workspace = Workspace::new();
    for host in 0..8 {
        workspace.write(&format!("designs/host{host}/clean.v"), EXAMPLE_HOST);
        let insert =
            format!("insert --example --trigger rare-nets --count 3 --seed {} -o designs/host{host}", 3 * host);
        workspace.run(&insert).exits(0);
    }
    workspace.run("train scan designs -o ours.model").refuses("clean.labels; that of a clean design says NO_TROJAN");
    (0..8).for_each(|host| _ = workspace.write(&format!("designs/host{host}/clean.labels"), "NO_TROJAN\n"));
    workspace.run("train scan designs/host0 -o ours.model").refuses("at least 8 clean designs, and there are 1");

    let trained = workspace.run("train scan designs -o ours.model --by-kind --format json").exits(0).json();
    assert_eq!((&trained["hosts"], &trained["infected"], &trained["false_alarms"]), (&8.into(), &24.into(), &0.into()));
    workspace.run("insert --example --trigger rare-nets --payload flip --seed 99 -o new.v").exits(0);
    let scan = workspace.run("scan new.v --model ours.model --format iccad").exits(1);
    assert_eq!(scan.stdout, workspace.read("new.labels"));
    workspace.run("scan designs/host0/clean.v --model ours.model").exits(0);
}
