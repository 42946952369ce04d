//! STDF V4, as testers log it: a row for each part record, and a column for each parametric result.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use ndarray::Array2;
use rust_stdf::stdf_file::StdfReader;
use rust_stdf::{CompressType, MIR, MPR, PRR, StdfRecordView};

use crate::limits::{MAX_VALUES, check_packing};
use crate::sheet::has_extension;
use crate::{NoteKind, Problem, ReadError, ReadOptions, Table, TextColumn};

/// A file may unpack to this size, however tightly it is packed.
const HARMLESS_BYTES: u64 = 256 << 20;
/// `TEST_FLG`: an alarm, or a result that is invalid, unreliable, timed out, not taken or aborted.
const VOID_TEST: u8 = 0b0011_1111;
/// `PARM_FLG`: a scale error, a drift error or an oscillation.
const VOID_MEASUREMENT: u8 = 0b0000_0111;
/// `PART_FLG`.
const PART_ABORTED: u8 = 1 << 2;
const PART_FAILED: u8 = 1 << 3;
const PART_NOT_GRADED: u8 = 1 << 4;
const NO_COORDINATE: i16 = i16::MIN;
/// The bytes of a PTR up to the end of its result.
const LEAST_PTR_BYTES: usize = 12;
const TEXTS: [&str; 9] = ["lot", "wafer", "x", "y", "part_id", "site", "hard_bin", "passed", "temperature"];

pub fn is_stdf(path: &Path) -> bool {
    let unpacked = if has_extension(path, &["gz"]) { path.file_stem().map_or(path, Path::new) } else { path };
    has_extension(unpacked, &["stdf", "std"])
}

/// A test's number, how often the part had run it before, and the pin of a test with several results.
type TestId = (u32, u32, Option<u16>);

/// A part that is being tested.
#[derive(Default)]
struct Part {
    /// By column. Testers log single precision.
    results: Vec<f32>,
    runs: HashMap<u32, u32>,
}

#[derive(Default)]
struct Log {
    /// Each column's name.
    tests: IndexMap<TestId, String>,
    /// By head and site, as the records of several sites interleave.
    open: HashMap<(u8, u8), Part>,
    rows: Vec<Vec<f32>>,
    texts: Vec<TextColumn>,
    lot: String,
    temperature: String,
    /// By head.
    wafers: HashMap<u8, String>,
    is_complete: bool,
}

pub(crate) fn read(path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
    let unreadable = |error| Problem::Malformed(format!("not a readable STDF V4 file: {error}"));
    let file = File::open(path).map_err(|error| ReadError::io(path, error))?;
    let size = file.metadata().map_err(|error| ReadError::io(path, error))?.len();
    let packing = if has_extension(path, &["gz"]) { CompressType::GzipCompressed } else { CompressType::Uncompressed };
    let mut reader = StdfReader::from(BufReader::with_capacity(1 << 20, file), &packing)
        .map_err(|error| unreadable(error).in_file(path))?;
    let mut log = Log { texts: TEXTS.map(TextColumn::empty).into(), ..Log::default() };
    let mut records = reader.get_rawdata_view_iter();
    let mut count = 0_u64;
    while let Some(record) = records.next() {
        count += 1;
        let at_record = |cause: Problem| cause.at(path, format!(" record {count}"));
        let record = record.map_err(|error| at_record(unreadable(error)))?;
        check_packing(size, record.offset, HARMLESS_BYTES).map_err(at_record)?;
        log.add((&record).into(), record.raw_data.len(), size).map_err(at_record)?;
    }
    log.into_table(path, options)
}

impl Log {
    fn add(&mut self, record: StdfRecordView, bytes: usize, file_bytes: u64) -> Result<(), Problem> {
        match record {
            StdfRecordView::FAR(far) if far.stdf_ver() != 4 => {
                return Err(Problem::Unsupported(format!("this is STDF version {}; only 4 is read", far.stdf_ver())));
            }
            StdfRecordView::MIR(mir) => {
                let MIR { lot_id, tst_temp, .. } = mir.to_owned();
                self.lot = lot_id;
                self.temperature = tst_temp;
                self.is_complete = false;
            }
            StdfRecordView::MRR(_) => self.is_complete = true,
            StdfRecordView::WIR(wir) => _ = self.wafers.insert(wir.head_num(), wir.wafer_id().to_owned()),
            StdfRecordView::PIR(pir) => _ = self.open.insert((pir.head_num(), pir.site_num()), Part::default()),
            StdfRecordView::PTR(ptr) => {
                let is_void = is_void(ptr.test_flg(), ptr.parm_flg()) || bytes < LEAST_PTR_BYTES;
                let result = if is_void { f32::NAN } else { ptr.result() };
                let describe =
                    || [ptr.test_txt().to_owned(), ptr.units().map(|unit| unit.to_owned()).unwrap_or_default()];
                self.add_results((ptr.head_num(), ptr.site_num()), ptr.test_num(), [(None, result)], describe);
            }
            StdfRecordView::MPR(mpr) => {
                let MPR { test_num, head_num, site_num, test_flg, parm_flg, rtn_rslt, test_txt, units, .. } =
                    mpr.to_owned();
                let result = |value: f32| if is_void(test_flg, parm_flg) { f32::NAN } else { value };
                let results = rtn_rslt.into_iter().zip(1..=u16::MAX).map(|(value, pin)| (Some(pin), result(value)));
                let describe = || [test_txt.clone(), units.clone().unwrap_or_default()];
                self.add_results((head_num, site_num), test_num, results, describe);
            }
            StdfRecordView::PRR(prr) => {
                laocoon_core::stop::check();
                self.finish_part(&prr.to_owned());
                let cells = self.rows.len() * self.tests.len();
                if cells > MAX_VALUES {
                    return Err(Problem::Limit(format!("the file holds more than the limit of {MAX_VALUES} numbers")));
                }
                check_packing(file_bytes, cells as u64, HARMLESS_BYTES / 8)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// `describe` gives the test's text and unit, which only its first record must hold.
    fn add_results(
        &mut self,
        site: (u8, u8),
        number: u32,
        results: impl IntoIterator<Item = (Option<u16>, f32)>,
        describe: impl Fn() -> [String; 2],
    ) {
        let part = self.open.entry(site).or_default();
        let run = *part.runs.entry(number).and_modify(|run| *run += 1).or_default();
        for (pin, result) in results {
            let entry = self.tests.entry((number, run, pin));
            let column = entry.index();
            entry.or_insert_with(|| column_name((number, run, pin), describe()));
            if part.results.len() <= column {
                part.results.resize(self.tests.len(), f32::NAN);
            }
            part.results[column] = if result.is_finite() { result } else { f32::NAN };
        }
    }

    fn finish_part(&mut self, part: &PRR) {
        self.rows.push(self.open.remove(&(part.head_num, part.site_num)).unwrap_or_default().results);
        let [flags] = part.part_flg;
        let has_failed = flags & PART_ABORTED != 0 || flags & (PART_FAILED | PART_NOT_GRADED) == PART_FAILED;
        let coordinate = |along: i16| if along == NO_COORDINATE { String::new() } else { along.to_string() };
        let cells: [&str; TEXTS.len()] = [
            &self.lot,
            self.wafers.get(&part.head_num).map_or("", String::as_str),
            &coordinate(part.x_coord),
            &coordinate(part.y_coord),
            &part.part_id,
            &part.site_num.to_string(),
            &part.hard_bin.to_string(),
            if has_failed { "no" } else { "yes" },
            &self.temperature,
        ];
        self.texts.iter_mut().zip(cells).for_each(|(text, cell)| text.push(cell.trim()));
    }

    fn into_table(mut self, path: &Path, options: &ReadOptions) -> Result<Table, ReadError> {
        if self.open.values().any(|part| part.results.iter().any(|result| !result.is_nan())) {
            return Err(
                Problem::Malformed("the file ends in the middle of a part; it is cut short".into()).in_file(path)
            );
        }
        if self.rows.is_empty() || self.tests.is_empty() {
            return Err(ReadError::new(path, "the file has no part with parametric results (PTR or MPR records)"));
        }
        let kept = self.tests.values().positions(|name| !options.ignores(name)).collect_vec();
        let result = |(row, column): (usize, usize)| self.rows[row].get(kept[column]).map_or(f64::NAN, |&it| it.into());
        let values = Array2::from_shape_fn((self.rows.len(), kept.len()), result);
        self.texts.retain(|text| text.levels().any(|level| !level.is_empty()) && !options.ignores(text.name()));
        let columns = kept.iter().map(|&column| self.tests[column].clone()).collect();
        let mut table = Table::new(columns, values, self.texts).read_from(path, Vec::new());
        if !self.is_complete {
            table.note(NoteKind::LogNotClosed);
        }
        Ok(table)
    }
}

fn is_void([test_flags]: [u8; 1], [measurement_flags]: [u8; 1]) -> bool {
    test_flags & VOID_TEST != 0 || measurement_flags & VOID_MEASUREMENT != 0
}

/// Such as `1220 Iq standby (A)`.
fn column_name((number, run, pin): TestId, [text, unit]: [String; 2]) -> String {
    let mut words = vec![number.to_string()];
    words.extend(text.split_whitespace().map(str::to_owned));
    words.extend(pin.map(|pin| format!("pin {pin}")));
    if run > 0 {
        words.push(format!("run {}", run + 1));
    }
    if !unit.trim().is_empty() {
        words.push(format!("({})", unit.trim()));
    }
    words.join(" ")
}
