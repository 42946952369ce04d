//! What a result was made from, so that it can be audited and made again.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::inputs::Ledger;
use crate::stop;

const BLOCK_BYTES: usize = 1 << 16;

/// The program's version, the options in force and the files that were read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub version: String,
    /// Every option, defaults too, in the serialised form of the command's options.
    pub options: serde_json::Value,
    /// In order of name. Data that was given in memory is not listed.
    pub inputs: Vec<InputFile>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct InputFile {
    /// As the reader spelled it.
    pub path: String,
    /// As `sha256sum` prints it. `None` for what cannot be read twice, such as a pipe.
    pub sha256: Option<String>,
}

impl Provenance {
    /// Of the files in the ledger, which are read once more. A file that was only looked for is left out.
    pub fn new(ledger: &Ledger, options: &impl Serialize) -> io::Result<Self> {
        Self::of_files(&ledger.files(), options)
    }

    pub fn of_files(files: &[PathBuf], options: &impl Serialize) -> io::Result<Self> {
        let present = files.par_iter().filter(|path| path.exists() && !path.is_dir());
        Ok(Self {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            options: serde_json::to_value(options)?,
            inputs: present.map(|path| InputFile::read(path)).collect::<io::Result<_>>()?,
        })
    }
}

impl InputFile {
    pub fn read(path: &Path) -> io::Result<Self> {
        let name = path.display().to_string();
        if !path.is_file() {
            return Ok(Self { path: name, sha256: None });
        }
        let digest = sha256(path).map_err(|error| io::Error::new(error.kind(), format!("{name}: {error}")))?;
        Ok(Self { path: name, sha256: Some(digest) })
    }
}

fn sha256(path: &Path) -> io::Result<String> {
    stop::check();
    let mut hasher = Sha256::new();
    io::copy(&mut BufReader::with_capacity(BLOCK_BYTES, File::open(path)?), &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn files_have_the_standards_checksum_and_what_is_no_file_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("abc.txt");
        std::fs::write(&file, "abc").unwrap();
        let noted = [file.clone(), folder.path().join("absent"), folder.path().to_owned()];
        let provenance = Provenance::of_files(&noted, &json!({"seed": 3})).unwrap();
        // The example of FIPS 180-4.
        let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(provenance.inputs, [InputFile { path: file.display().to_string(), sha256: Some(sha256.into()) }]);
        assert_eq!(provenance.options["seed"], 3);
    }
}
