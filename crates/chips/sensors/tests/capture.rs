//! `capture` against a scripted board behind a pseudo-terminal.
#![cfg(target_os = "linux")]

use std::os::fd::AsRawFd;
use std::time::Duration;

use laocoon_core::Coded;
use laocoon_core::stop::Switch;
use laocoon_sensors::capture::{CaptureError, Captured, Settings, Warning, capture};
use laocoon_tables::{Lot, ReadOptions};
use serial2::SerialPort;

const OVERFLOW: u32 = 1 << 31;

/// From a 10 MHz clock over 1000 cycles, so that a count of 100 is 1 MHz.
fn frame_of(kind: u8, request: u8, counts: &[u32]) -> Vec<u8> {
    let header = [u32::from_be_bytes([kind, request, 0, counts.len() as u8]), 10_000_000, 1000];
    let digits: String = header.iter().chain(counts).map(|word| format!("{word:08X}")).collect();
    format!(":{digits}{:08X}\n", crc32fast::hash(digits.as_bytes())).into_bytes()
}

fn frame(request: u8, counts: &[u32]) -> Vec<u8> {
    frame_of(0x10, request, counts)
}

struct Bench {
    folder: tempfile::TempDir,
    settings: Settings,
}

impl Bench {
    fn new(readings: usize) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let settings = Settings {
            port: "".into(),
            baud: 115_200,
            timeout: Duration::from_secs(20),
            readings,
            load: false,
            table: folder.path().join("lot.csv"),
            chip: "a".into(),
            label: None,
            batch: None,
        };
        Self { folder, settings }
    }

    /// The board is given each request and its number, and is unplugged when it answers `None`.
    fn run(&self, mut answer: impl FnMut(u8, u32) -> Option<Vec<u8>> + Send) -> Result<Captured, CaptureError> {
        let (mut board, terminal) = SerialPort::pair().unwrap();
        board.set_read_timeout(Duration::from_secs(60)).unwrap();
        let port = std::fs::read_link(format!("/proc/self/fd/{}", terminal.as_raw_fd())).unwrap();
        std::thread::scope(|scope| {
            // The board's reads end once this is closed.
            let _terminal = terminal;
            scope.spawn(move || {
                let mut request = [0];
                for number in 0.. {
                    if board.read_exact(&mut request).is_err() {
                        return;
                    }
                    let Some(bytes) = answer(request[0], number) else { return };
                    board.write_all(&bytes).unwrap();
                }
            });
            capture(&Settings { port, ..self.settings.clone() }, &|_, _| {})
        })
    }

    fn healthy(&self) -> Result<Captured, CaptureError> {
        self.run(|request, _| Some(frame(request, &[150, 200])))
    }

    fn table(&self) -> String {
        std::fs::read_to_string(&self.settings.table).unwrap()
    }
}

#[test]
fn chips_are_appended_in_megahertz_under_one_header_and_read_back() {
    let mut bench = Bench::new(2);
    bench.settings.label = Some("clean".into());
    let captured = bench.run(|request, number| Some(frame(request, &[150, 200 + 100 * number]))).unwrap();
    assert_eq!(captured.rings[1].mean_mhz, Some(2.5));
    assert!(captured.warnings.is_empty());
    bench.settings.chip = "b, \"left\"; é".into();
    bench.healthy().unwrap();
    assert!(bench.table().starts_with("chip,label,ro1,ro2\na,clean,1.5,2\na,clean,1.5,3\n"));
    let lot = Lot::read(&[&bench.settings.table].map(Clone::clone), &ReadOptions::default(), &|_, _| {}).unwrap();
    assert_eq!(lot.chips.iter().map(|chip| &chip.id).collect::<Vec<_>>(), ["a", &bench.settings.chip]);
}

#[test]
fn no_lost_added_or_changed_byte_gives_a_wrong_reading() {
    let length = frame(0, &[1, 1]).len() - 1;
    let bench = Bench::new(3 * length);
    let captured = bench.run(|request, number| {
        if number % 2 == 1 {
            return Some(frame(request, &[150, 200]));
        }
        let mut damaged = frame(request, &[999, 999]);
        let fault = number as usize / 2;
        match (fault / length, fault % length) {
            (0, place) => _ = damaged.remove(place),
            (1, place) => damaged.insert(place + 1, b'7'),
            (_, place) => damaged[place] ^= 1,
        }
        Some(damaged)
    });
    assert_eq!(*captured.unwrap().warnings, [Warning::FramesDiscarded { frames: 3 * length }]);
    assert_eq!(bench.table(), format!("chip,ro1,ro2\n{}", "a,1.5,2\n".repeat(3 * length)));
}

#[test]
fn a_lost_request_or_a_lost_end_of_a_frame_is_asked_for_again() {
    let mut bench = Bench::new(1);
    bench.settings.timeout = Duration::from_millis(500);
    let answer = |request, number| match number {
        0 => Some(Vec::new()),
        1 => Some(frame(request, &[999, 999])[..45].to_vec()),
        _ => Some(frame(request, &[150, 200])),
    };
    bench.run(answer).unwrap();
    assert_eq!(bench.table(), "chip,ro1,ro2\na,1.5,2\n");
}

#[test]
fn an_answer_to_another_request_is_not_taken() {
    let bench = Bench::new(1);
    let answer = |request: u8, number| match number {
        0 => Some(frame(request ^ 0x80, &[999, 999])),
        1 => Some(frame(request ^ 1, &[999, 999])),
        _ => Some(frame(request, &[150, 200])),
    };
    bench.run(answer).unwrap();
    assert_eq!(bench.table(), "chip,ro1,ro2\na,1.5,2\n");
}

#[test]
fn an_unplugged_board_keeps_the_earlier_readings() {
    let bench = Bench::new(5);
    let error = bench.run(|request, number| if number < 2 { Some(frame(request, &[150])) } else { None }).unwrap_err();
    assert_eq!(error.code(), "port-lost");
    assert!(error.to_string().ends_with("The table keeps the 2 readings taken before that."), "{error}");
    assert_eq!(bench.table(), "chip,ro1\na,1.5\na,1.5\n");
}

#[test]
fn a_stop_in_the_middle_of_a_frame_keeps_the_earlier_readings() {
    let bench = Bench::new(5);
    let switch = Switch::default();
    let answer = |request, number| {
        if number == 0 {
            return Some(frame(request, &[150]));
        }
        switch.press();
        Some(frame(request, &[150])[..20].to_vec())
    };
    let stopped = std::thread::scope(|scope| {
        let job = scope.spawn(|| {
            switch.obey();
            bench.run(answer)
        });
        job.join()
    });
    switch.release();
    assert!(stopped.unwrap_err().is::<laocoon_core::stop::Stopped>());
    assert_eq!(bench.table(), "chip,ro1\na,1.5\n");
}

#[test]
fn an_overflow_is_left_empty_and_a_stopped_ring_is_named() {
    let bench = Bench::new(1);
    let captured = bench.run(|request, _| Some(frame(request, &[OVERFLOW | 7, 0, 150]))).unwrap();
    let expected =
        [Warning::CounterOverflowed { rings: vec!["ro1".into()] }, Warning::RingsStopped { rings: vec!["ro2".into()] }];
    assert_eq!(*captured.warnings, expected);
    assert_eq!(bench.table(), "chip,ro1,ro2,ro3\na,,0,1.5\n");
}

#[test]
fn a_board_that_gives_no_reading_leaves_no_file() {
    let mut bench = Bench::new(1);
    bench.settings.load = true;
    let code = |bench: &Bench, answer: fn(u8) -> Vec<u8>| bench.run(|it, _| Some(answer(it))).unwrap_err().code();
    assert_eq!(code(&bench, |request| frame(request, &[150])), "no-load");
    assert_eq!(code(&bench, |request| frame_of(0x11, request, &[OVERFLOW])), "all-overflow");
    assert_eq!(code(&bench, |request| frame_of(0x11, request, &[0, 0])), "no-oscillation");
    assert_eq!(code(&bench, |request| frame_of(0x21, request, &[150])), "other-protocol");
    assert_eq!(code(&bench, |_| b"login: \xff\n".to_vec()), "only-damaged-frames");
    bench.settings.timeout = Duration::from_millis(10);
    assert_eq!(code(&bench, |_| Vec::new()), "no-answer");
    assert_eq!(std::fs::read_dir(bench.folder.path()).unwrap().count(), 0);
}

#[test]
fn a_table_that_does_not_fit_is_left_as_it_was() {
    let mut bench = Bench::new(1);
    bench.settings.batch = Some("monday".into());
    let cases = [
        ("name,price\nbolt,2\n", "other-table"),
        ("chip,batch,ro2,ro1\nb,x,1,2\n", "other-table"),
        ("chip,batch,ro1\nb,x,1\n", "other-ring-count"),
        ("chip,ro1,ro2\nb,1,2\n", "no-column"),
        ("chip,batch,ro1,ro2\nb,x,1.5,2", "unended-row"),
    ];
    for (text, code) in cases {
        std::fs::write(&bench.settings.table, text).unwrap();
        assert_eq!(bench.healthy().unwrap_err().code(), code);
        assert_eq!(bench.table(), text);
    }
}

#[test]
fn a_name_that_would_not_stay_text_is_refused() {
    let mut bench = Bench::new(1);
    for name in ["", "=1+1", "# a", "a\nb", "a "] {
        bench.settings.chip = name.into();
        assert_eq!(bench.healthy().unwrap_err().code(), "bad-name");
    }
}

#[test]
fn a_file_named_as_the_port_is_not_written_to() {
    let mut bench = Bench::new(1);
    bench.settings.port = bench.folder.path().join("notes.txt");
    std::fs::write(&bench.settings.port, "notes").unwrap();
    assert_eq!(capture(&bench.settings, &|_, _| {}).unwrap_err().code(), "cannot-open-port");
    assert_eq!(std::fs::read_to_string(&bench.settings.port).unwrap(), "notes");
}
