//! Folders, file lists, and the files that a design's text may ask for.

use std::fs;
use std::path::PathBuf;

use laocoon_core::Coded;
use laocoon_netlist::{Choice, Netlist, Note, ReadOptions};

use crate::support::*;

const TOP: &str = "module t(input a, output y);\n`include \"body.vh\"\nendmodule";
const NO_PATHS: [PathBuf; 0] = [];

struct Folder(tempfile::TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}

#[test]
fn a_design_reads_nothing_outside_its_folder_until_the_user_names_another() {
    let folder = Folder::with(&[("private/body.vh", "not SECRET(y, a);"), ("ip/top.v", "")]);
    let absolute = folder.path("private/body.vh").display().to_string();
    let mut names = vec!["../private/body.vh", &absolute];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&absolute, folder.path("ip/link.vh")).unwrap();
        names.push("link.vh");
    }
    for name in names {
        fs::write(folder.path("ip/top.v"), TOP.replace("body.vh", name)).unwrap();
        let error = Netlist::read(&[folder.path("ip/top.v")], &ReadOptions::default()).unwrap_err();
        assert_eq!(error.code(), "not-delivered", "{name}");
        let options = ReadOptions { include_folders: vec![folder.path("private")], ..ReadOptions::default() };
        assert_eq!(gate_paths(&Netlist::read(&[folder.path("ip/top.v")], &options).unwrap()), ["SECRET"]);
    }
}

#[test]
fn an_include_by_a_path_of_the_authors_machine_is_found_by_its_end() {
    for name in ["/no/such/project/inc/body.vh", r"C:\work\inc\body.vh", "../gone/inc/body.vh"] {
        let top = TOP.replace("body.vh", name);
        let folder = Folder::with(&[("top.v", &top), ("inc/body.vh", "not (y, a);"), ("body.vh", "buf (y, a);")]);
        let netlist = Netlist::read(&[folder.path("top.v")], &ReadOptions::default()).unwrap();
        assert_eq!(truth_table(&netlist), "10");
        assert_eq!(netlist.warnings(), [Note::MovedInclude { name: name.into(), file: folder.path("inc/body.vh") }]);
    }
}

#[test]
fn a_delivered_header_does_not_stand_for_one_that_exists_elsewhere() {
    let top = TOP.replace("body.vh", "../private/body.vh");
    let folder = Folder::with(&[("ip/top.v", &top), ("ip/body.vh", "not (y, a);"), ("private/body.vh", "")]);
    assert_eq!(Netlist::read(&[folder.path("ip/top.v")], &ReadOptions::default()).unwrap_err().code(), "not-delivered");
}

#[test]
fn a_file_of_macros_may_come_after_its_users() {
    let folder =
        Folder::with(&[("a.v", "module t(input a, output y); `KIND (y, a); endmodule"), ("z.v", "`define KIND not")]);
    assert_eq!(truth_table(&Netlist::read(&[folder.path("")], &ReadOptions::default()).unwrap()), "10");
}

#[test]
fn no_character_of_two_bytes_swallows_a_backtick() {
    // In Shift-JIS, "a table of chips' frequencies", and then a character whose second byte is a backtick.
    let comment = b"// \x83\x60\x83\x62\x83\x76\x82\xcc\x8e\xfc\x94\x67\x90\x94\x82\xcc\x95\x5c\x82\xc5\x82\xb7\n";
    let body = b"`ifdef A \x83`else not (y, a); `endif endmodule";
    let text = [&comment[..], b"module t(input a, output y);\n", body].concat();
    assert!(!laocoon_core::text::decode(&text).contains("`else"));
    let folder = Folder::with(&[]);
    fs::write(folder.path("t.v"), text).unwrap();
    assert_eq!(truth_table(&Netlist::read(&[folder.path("t.v")], &ReadOptions::default()).unwrap()), "10");
}

#[test]
fn a_header_in_two_places_gives_two_builds() {
    let folder = Folder::with(&[("top.v", TOP), ("body.vh", "not (y, a);"), ("inc/body.vh", "buf (y, a);")]);
    let options = ReadOptions { include_folders: vec![folder.path("inc")], ..ReadOptions::default() };
    let netlist = Netlist::read(&[folder.path("top.v")], &options).unwrap();
    let other = &netlist.other_builds().builds[0];
    assert_eq!([truth_table(&netlist), truth_table(&other.netlist)], ["10", "01"]);
    assert_eq!(other.choices, [Choice::IncludeBesideLast]);
}

#[test]
fn a_macro_from_another_file_may_not_reach_this_one() {
    let top = "module t(input a, output y); `ifdef SAFE not (y, a); `else buf (y, a); `endif endmodule";
    let folder = Folder::with(&[("a.v", "`define SAFE"), ("b.v", top)]);
    let netlist = Netlist::read(&[folder.path("a.v"), folder.path("b.v")], &ReadOptions::default()).unwrap();
    assert_eq!(truth_table(&netlist), "10");
    assert_eq!(netlist.other_builds().builds[0].choices, [Choice::SeparateFiles]);
}

#[test]
fn a_folder_is_searched_to_any_depth_and_what_is_left_out_is_named() {
    let folder = Folder::with(&[
        ("rtl/top.v", TOP),
        ("rtl/deep/er/sub.tb.v", "module s(input a, output y); not g(y, a); endmodule"),
        ("include/body.vh", "s u(a, y);"),
        ("design.json", "{}"),
        (".hidden/x.v", ""),
    ]);
    let netlist = Netlist::read(&[folder.path("")], &ReadOptions::default()).unwrap();
    assert_eq!(gate_paths(&netlist), ["u/g"]);
    assert_eq!(
        netlist.warnings(),
        [Note::FilesLeftOut { files: vec![folder.path(".hidden"), folder.path("design.json")] }]
    );
}

#[test]
fn a_file_list_gives_files_folders_macros_and_libraries() {
    let list = "// a list\n+incdir+../include +define+KIND=buf+OTHER\n-f more.f # nested\n-y ../cells -timescale 1ns/1ps\n\"../rtl/top one.v\" gone.v";
    let folder = Folder::with(&[
        ("sim/files.f", list),
        ("sim/more.f", "-f files.f -v ${CARGO_PKG_NAME}.v"),
        ("sim/laocoon-netlist.v", "module spare(input a, output y); not (y, a); endmodule"),
        ("rtl/top one.v", TOP),
        ("include/body.vh", "`KIND g(n, a); s u(n, y);"),
        ("cells/s.v", "module s(input a, output y); not g(y, a); endmodule"),
    ]);
    let mut options = ReadOptions { file_lists: vec![folder.path("sim/files.f")], ..ReadOptions::default() };
    let netlist = Netlist::read(&NO_PATHS, &options).unwrap();
    assert_eq!(truth_table(&netlist), "10");
    let notes = netlist.notes();
    assert!(
        notes.len() == 2 && notes[0].ends_with("`-timescale 1ns/1ps`") && notes[1].ends_with("`gone.v`"),
        "{notes:?}"
    );
    options.defines.push("KIND=not".into());
    assert_eq!(truth_table(&Netlist::read(&NO_PATHS, &options).unwrap()), "01");
}

#[test]
fn a_file_list_opens_other_folders_for_sources_only() {
    let folder = Folder::with(&[("private/key", "SECRET"), ("ip/top.v", "`include \"key\""), ("ip/files.f", "")]);
    for list in ["../private/key", "-f ../private/key", "+incdir+../private top.v"] {
        fs::write(folder.path("ip/files.f"), list).unwrap();
        let options = ReadOptions { file_lists: vec![folder.path("ip/files.f")], ..ReadOptions::default() };
        assert_eq!(Netlist::read(&NO_PATHS, &options).unwrap_err().code(), "not-delivered", "{list}");
    }
}

#[test]
fn named_clocks_and_resets_replace_those_that_are_found() {
    let text = "module t(input c, r, d, output reg q); always @(posedge c) q <= r & d; endmodule";
    let controls = |clock: &str, reset: &str| {
        let options = ReadOptions { clocks: vec![clock.into()], resets: vec![reset.into()], ..ReadOptions::default() };
        let controls = circuit(&Netlist::parse(text, "t.v", &options)?).controls().clone();
        Ok::<_, laocoon_netlist::ReadError>((
            controls.clocks[0].input,
            controls.resets[0].input,
            controls.resets[0].active_high,
        ))
    };
    assert_eq!(circuit(&read(text)).controls().resets, []);
    assert_eq!(controls("c", "r").unwrap(), (0, 1, false));
    assert_eq!(controls("d", "r=1").unwrap(), (2, 1, true));
    assert!(controls("q", "r").unwrap_err().to_string().ends_with("`t` has no one-bit input `q`"));
}
