use approx::assert_relative_eq;
use laocoon_traces::TraceSource;

use crate::support::*;

pub fn trs(traces: u8, rest: &str) -> Vec<u8> {
    hex(&format!("41 04 {traces:02x}000000 42 04 02000000 43 01 01 {rest}"))
}

pub fn trc(prefix: &[u8], segments: u8, data: &[u8]) -> Vec<u8> {
    let fields: [(usize, &[u8]); 9] = [
        (0, b"WAVEDESC"),
        (32, &[1, 0, 1, 0]),
        (36, &346_u32.to_le_bytes()),
        (60, &[4]),
        (144, &[segments]),
        (156, &0.001_f32.to_le_bytes()),
        (160, &0.1_f32.to_le_bytes()),
        (176, &1e-9_f32.to_le_bytes()),
        (196, b"V"),
    ];
    [prefix, &header(346, &fields), data].concat()
}

/// Three frames of two byte samples, each between a pre-charge and a post-charge point.
pub fn wfm() -> Vec<u8> {
    let fields: [(usize, &[u8]); 11] = [
        (0, b"\x0f\x0f:WFM#003"),
        (15, &[1]),
        (16, &946_u32.to_le_bytes()),
        (72, &[2]),
        (78, &[1]),
        (122, &[2]),
        (168, &0.5_f64.to_le_bytes()),
        (240, &[7]),
        (488, &1e-9_f64.to_le_bytes()),
        (822, &[1, 0, 0, 0, 3]),
        (830, &[4, 0, 0, 0, 4]),
    ];
    [header(946, &fields), hex("63 02 04 63  63 06 08 63  63 fe fc 63")].concat()
}

pub const ISF: &[u8] = b"YZERO 1;YMU 0.5;YOF 2;BYT_NR 2;BN_FMT RI;BYT_OR MSB;:CURVE #14\x00\x0a\xff\xf6";

pub fn bin(labels: &[&str], points: u8) -> Vec<u8> {
    let waveform = |(label, first): (&&str, u8)| {
        let head = header(
            144,
            &[(0, &[144]), (8, &[1]), (12, &[points]), (32, &1e-6_f64.to_le_bytes()), (112, label.as_bytes())],
        );
        [head, hex("0c000000 0100 0400 08000000"), [f32::from(first), -1.0].map(f32::to_le_bytes).concat()].concat()
    };
    let body: Vec<u8> = labels.iter().zip(1..).flat_map(waveform).collect();
    [&b"AG10"[..], &(12 + body.len() as u32).to_le_bytes(), &(labels.len() as u32).to_le_bytes(), &body].concat()
}

#[test]
fn riscure_byte_samples_are_signed_and_tags_are_optional() {
    assert_eq!(read("a.trs", trs(1, "4F 01 02 5F 00 7F 80")), [[127.0, -128.0]]);
}

#[test]
fn riscure_unknown_and_long_tags_are_skipped_by_their_length() {
    let folder = Folder::new();
    let traces =
        open(&folder.write("a.trs", trs(1, &format!("7E 02 AA BB 47 82 2C 01 {} 5F 00 7F 80", "5F".repeat(300)))));
    assert_eq!(rows(&traces), [[127.0, -128.0]]);
    assert!(traces.notes[0].contains("unknown header tag 0x7e"));
}

#[test]
fn riscure_sets_are_never_padded_and_other_formats_are_named() {
    refuses("a.trs", trs(2, "5F 00 7F 80"), "declares 2 traces, but the file holds 1");
    refuses("a.trs", "<?xml version=\"1.0\"?><a/>", "not a Riscure trace set");
}

#[test]
fn lecroy_offsets_count_from_the_descriptor() {
    for prefix in [&b"#9000000350"[..], b"\xff", b""] {
        // The scale is stored in 32 bits.
        assert_relative_eq!(
            &read("a.trc", trc(prefix, 1, &hex("00 01 00 FF")))[0][..],
            &[0.156, -0.356][..],
            epsilon = 1e-7
        );
    }
    assert_eq!(read("a.trc", trc(b"", 2, &hex("00 01 00 FF"))).len(), 2);
    refuses("a.trc", trc(b"", 1, &hex("00 01 00")), "cut short: 4 bytes of samples are declared, and 3 present");
}

#[test]
fn tektronix_frames_are_traces_without_their_charge_points() {
    let folder = Folder::new();
    let traces = open(&folder.write("a.wfm", wfm()));
    assert_eq!(rows(&traces), [[1.0, 2.0], [3.0, 4.0], [-1.0, -2.0]]);
    assert_eq!(traces.info().sample_period_s, Some(1e-9));
    let mut with_summary = wfm();
    with_summary[154] = 1;
    assert_eq!(read("a.wfm", with_summary).len(), 2);
}

#[test]
fn tektronix_preambles_vary_in_order_and_spelling() {
    assert_eq!(read("a.isf", ISF), [[5.0, -5.0]]);
    let long =
        b":WFMPRE:BYT_N 1;BN_F RP;WFI \"Ch1; DC\";PT_ORDER LINEAR;NR_PT 2;XINCR 1e-9;YMULT 2;:CURV #12\xff\x01\n";
    assert_eq!(read("a.isf", long), [[510.0, 2.0]]);
}

#[test]
fn keysight_headers_may_be_longer_and_must_agree_with_the_file() {
    assert_eq!(read("a.bin", bin(&["1", "1"], 2)), [[1.0, -1.0], [2.0, -1.0]]);
    refuses("a.bin", bin(&["1"], 3), "3 points of 4 bytes are declared, but the buffer has 8");
    refuses("a.bin", &bin(&["1"], 2)[..170], "declares 176 bytes, and it has 170");
}

#[test]
fn one_of_several_channels_is_never_guessed() {
    let folder = Folder::new();
    let path = folder.write("a.bin", bin(&["2", "4"], 2));
    assert_refused(&path, "choose with --channel: `2`, `4`");
    assert_eq!(rows(&open_with(&path, &channel("2")).unwrap()), [[1.0, -1.0]]);
    assert_eq!(rows(&open_with(&path, &channel("4")).unwrap()), [[2.0, -1.0]]);
}

fn chipwhisperer(folder: &Folder, project: &str) -> std::path::PathBuf {
    folder.write("p_data/traces/config_a_.cfg", "[Trace Config]\nnumTraces = 2\nprefix = a_\n");
    folder.write("p_data/traces/a_traces.npy", npy("|u1", "False", "(26,2)", &header(52, &[(0, &[1, 2, 3, 4])])));
    folder.write("p_data/traces/a_textin.npy", npy("|O", "False", "(2,)", b"\x80\x02"));
    folder.write(
        "p.cwp",
        format!("[Trace Management]\ntracefile0 = p_data\\traces\\config_a_.cfg\nenabled0 = True\n{project}"),
    )
}

#[test]
fn chipwhisperer_projects_have_windows_paths_spare_rows_and_pickles() {
    let folder = Folder::new();
    let traces = open(&chipwhisperer(&folder, "tracefile1 = gone.cfg\nenabled1 = False\n"));
    assert_eq!(rows(&traces), [[1.0, 2.0], [3.0, 4.0]]);
    assert!(traces.notes.iter().any(|note| note.contains("texts and keys are unavailable")));
    assert_eq!(rows(&open(&folder.path(""))).len(), 2);
    assert_refused(&chipwhisperer(&folder, "tracefile1 = p_data/traces/config_a_.cfg\n"), "listed twice");
}

#[test]
fn an_envelope_after_the_curve_is_another_channel() {
    let traces = open(&sample("curve-and-envelope.isf"));
    assert_eq!(traces.channels(), ["Ch1", "Ch1 envelope"]);
    assert_eq!(rows(&traces)[0][0], -0.08);
}

#[test]
fn rigol_counts_from_the_first_sample_to_the_trigger() {
    assert_eq!(laocoon_traces::TraceSource::info(&open(&sample("rigol-start.bin"))).start_s, Some(-12e-6));
}
