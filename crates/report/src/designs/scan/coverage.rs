//! The owner's tests, and the logic that they never exercise.

use itertools::Itertools;
use laocoon_core::{counted, first_few};
use laocoon_scan::{Exercise, Finding, Scan, TestRun};

use super::finding;
use crate::{Cell, DataTable, Document};

/// Rows of the text. The page has them all.
const SHOWN_ITEMS: usize = 10;
const MOST_LETTERS: usize = 100;

pub(super) fn exercise(exercise: Exercise) -> &'static str {
    match exercise {
        Exercise::Fired => "they set it off, so it counts one step less",
        Exercise::Never => "they never exercise it",
    }
}

fn outcome(run: &TestRun) -> String {
    let mut text = format!("{}: {} of {}", run.file.display(), counted(run.cycles, "cycle"), run.scope);
    if !run.missing_inputs.is_empty() {
        text += &format!("; it lacks {}, held at rest", first_few(&run.missing_inputs, 4));
    }
    if let Some(first) = &run.disagreement {
        text += &format!(
            "; {} differs from the design's at time {}, so it counts only up to there",
            first.output, first.time
        );
    }
    text
}

fn table(items: &[(usize, &Finding)]) -> DataTable {
    let row = |&(rank, item): &(usize, &Finding)| {
        let summary = finding::summary(item);
        let mut shown: String = summary.chars().take(MOST_LETTERS).collect();
        if shown.len() < summary.len() {
            shown += "...";
        }
        [Cell::from(rank), finding::lines(item, 2).into(), shown.into()]
    };
    DataTable::new(["rank", "lines", "logic"]).with_rows(items.iter().map(row))
}

pub(super) fn with_tests(document: Document, scan: &Scan) -> Document {
    let Some(tests) = &scan.review.tests else { return document };
    let ranked = (1..).zip(scan.findings.iter().chain(&scan.closest_calls));
    let items = ranked.filter(|(_, item)| item.marks.in_tests == Some(Exercise::Never)).collect_vec();
    let (first, rest) = items.split_at(items.len().min(SHOWN_ITEMS));
    let mut document = document.heading("Never exercised").facts(tests.runs.iter().map(|run| ("Test", outcome(run))));
    if first.is_empty() {
        return document.paragraph("The tests exercise every condition that can change an output, and is not waived.");
    }
    document = document.table(table(first));
    if !rest.is_empty() {
        document = document.paragraph(format!("The report and the JSON form have {} more.", rest.len()));
        document = document.page_only(|page| page.table(table(rest)));
    }
    if tests.unlisted > 0 {
        document = document.paragraph(format!("{} more are not listed; give more tests.", tests.unlisted));
    }
    document
}
