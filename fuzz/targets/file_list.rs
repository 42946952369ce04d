//! The input is a file list in a small delivery. It is kept from naming anything outside that.

#![no_main]

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use laocoon_netlist::{Netlist, ReadOptions};
use tempfile::TempDir;

const FILES: [(&str, &str); 4] = [
    ("top.v", "module t(input a, output y); `include \"body.vh\" endmodule"),
    ("more.f", "-f files.f +incdir+ip -y ip"),
    ("ip/body.vh", "`ifdef A s u(a, y); `else buf (y, a); `endif"),
    ("ip/s.v", "module s(input a, output y); not (y, a); endmodule"),
];

static DELIVERY: LazyLock<TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("ip")).unwrap();
    for (name, text) in FILES {
        fs::write(folder.path().join(name), text).unwrap();
    }
    // SAFETY: no other thread of the fuzzer reads the environment.
    unsafe {
        env::vars_os().for_each(|(name, _)| env::remove_var(name));
        env::set_var("IP", "ip");
    }
    folder
});

/// A slash stays only where it cannot start a path.
fn confined(text: &str) -> String {
    let line = |line: &str| match line.split_at_checked(2) {
        Some((start @ ("//" | "/*" | "*/"), rest)) => format!("{start}{}", rest.replace('/', "_")),
        _ => line.replace('/', "_"),
    };
    text.replace("..", "_").split_inclusive('\n').map(line).collect()
}

fn read(list: &Path) {
    let mut options = ReadOptions { file_lists: vec![list.to_owned()], ..ReadOptions::default() };
    options.front_end.off = true;
    if let Ok(netlist) = Netlist::read(&[] as &[PathBuf], &options) {
        netlist.notes();
        netlist.other_builds();
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let list = DELIVERY.path().join("files.f");
    fs::write(&list, confined(&String::from_utf8_lossy(bytes))).unwrap();
    read(&list);
});
