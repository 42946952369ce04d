//! A document for the terminal.

use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use crate::document::Block;
use crate::{DataTable, Document};

impl Document {
    pub fn to_text(&self) -> String {
        let headed = matches!(self.blocks.first(), Some(Block::Headline(..)));
        let title = (!headed).then(|| printable(&self.title));
        title.into_iter().chain(self.blocks.iter().filter_map(block_text)).join("\n\n") + "\n"
    }
}

fn block_text(block: &Block) -> Option<String> {
    Some(match block {
        Block::Headline(_, text) | Block::Paragraph(text) => printable(text),
        Block::Heading(text) => format!("{}\n{}", printable(text), "-".repeat(text.width())),
        Block::Warnings(warnings) => warnings.iter().map(|warning| format!("Note: {}", printable(warning))).join("\n"),
        Block::Facts(facts) => aligned(
            &facts.iter().map(|(name, value)| vec![printable(name), printable(value)]).collect_vec(),
            &[false; 2],
        ),
        Block::Table(table) => table_text(table),
        Block::Figures(_) | Block::PageOnly(_) => return None,
    })
}

fn table_text(table: &DataTable) -> String {
    let header = table.header.iter().map(|name| printable(name)).collect_vec();
    let rows = table.rows.iter().map(|row| row.iter().map(|cell| printable(&cell.shown())).collect_vec());
    let numeric = (0..header.len()).map(|column| table.is_numeric(column)).collect_vec();
    aligned(&std::iter::once(header).chain(rows).collect_vec(), &numeric)
}

fn aligned(rows: &[Vec<String>], right: &[bool]) -> String {
    let widths =
        (0..right.len()).map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0)).collect_vec();
    let line = |row: &Vec<String>| {
        let mut cells = itertools::izip!(row, &widths, right).map(|(cell, width, &right)| {
            let padding = " ".repeat(width - cell.width());
            if right { padding + cell } else { format!("{cell}{padding}") }
        });
        cells.join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).join("\n")
}

/// Names come from files, and must not steer the terminal.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
