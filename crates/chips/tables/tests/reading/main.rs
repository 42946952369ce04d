//! Files as people save them.

mod lots;
mod parquet;
mod stdf;
mod text;
mod workbooks;

use std::path::PathBuf;

use laocoon_tables::{ReadOptions, Table};

struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn file(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// An error's text, without this folder's path.
    fn shorten(&self, error: impl ToString) -> String {
        error.to_string().replace(&format!("{}{}", self.0.path().display(), std::path::MAIN_SEPARATOR), "")
    }
}

fn read(name: &str, contents: impl AsRef<[u8]>) -> Result<Table, String> {
    let folder = Folder::new();
    Table::read(&[folder.file(name, contents)], &ReadOptions::default()).map_err(|error| folder.shorten(error))
}

/// Rows as text, in which NaN equals NaN.
fn values(table: &Table) -> String {
    format!("{:?}", table.values().rows().into_iter().map(|row| row.to_vec()).collect::<Vec<_>>())
}
