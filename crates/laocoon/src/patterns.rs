//! The patterns of known Trojans: read, kept in a cache, and saved from findings.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use laocoon_core::inputs::{self, Ledger};
use laocoon_netlist::{Listing, Netlist, ReadOptions, stem};
use laocoon_scan::{Pattern, PatternError, Scan};
use sha2::{Digest, Sha256};

use crate::commands::proofs::file_names;
use crate::error::{About, Refusal, Result, require};
use crate::outputs::Outputs;
use crate::session::Caller;

/// Each file is a pattern, and so is each design or saved pattern in a folder.
pub(crate) fn read_patterns(
    paths: &[PathBuf],
    of_designs: &ReadOptions,
    caller: Option<&Arc<dyn Caller>>,
) -> Result<Vec<Pattern>> {
    // The top module, macros and parameters are the design's own.
    let options = ReadOptions {
        libraries: of_designs.libraries.clone(),
        front_end: of_designs.front_end.clone(),
        ..ReadOptions::default()
    };
    let mut patterns = Vec::new();
    for path in paths {
        if !path.is_dir() {
            patterns.push(read_pattern(path, &options)?);
            continue;
        }
        let Listing { designs, left_out, .. } = Listing::of(path)?;
        let before = patterns.len();
        for file in designs.iter().chain(left_out.iter().filter(|file| is_saved(file))) {
            match read_pattern(file, &options) {
                Err(error) if matches!(error.cause_as(), Some(PatternError::PatternTooSmall)) => {
                    caller.inspect(|caller| caller.warn(&format_args!("{error}; it is not searched for")));
                }
                read => patterns.push(read?),
            }
        }
        require(patterns.len() > before, Refusal::NoPatternInFolder(path.clone()))?;
    }
    Ok(patterns)
}

fn is_saved(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(Pattern::EXTENSION))
}

fn read_pattern(file: &Path, options: &ReadOptions) -> Result<Pattern> {
    if is_saved(file) {
        return Ok(Pattern::load(file).about(file.display())?.with_name(stem(file)));
    }
    let cached = cache_file(file);
    if let Some(pattern) = cached.as_ref().and_then(|cached| Pattern::read(&std::fs::read(cached).ok()?).ok()) {
        inputs::note(file);
        return Ok(pattern.with_name(stem(file)));
    }
    let ledger = Ledger::open();
    let netlist = Netlist::read(&[file], options)?;
    let pattern = Pattern::new(stem(file), &netlist).about(file.display())?;
    // The key covers neither an included file nor the cells of a library.
    let is_self_contained = ledger.files().len() == 1 && netlist.instance_count() == 0;
    if let Some(cached) = cached
        && is_self_contained
        && netlist.words().is_some()
    {
        // With no cache it is only slower.
        _ = keep(&pattern, &cached);
    }
    Ok(pattern)
}

/// Named for all that the pattern is made from.
fn cache_file(file: &Path) -> Option<PathBuf> {
    let mut hash = Sha256::new_with_prefix(env!("CARGO_PKG_VERSION"));
    hash.update(file.extension()?.as_encoded_bytes());
    std::io::copy(&mut std::fs::File::open(file).ok()?, &mut hash).ok()?;
    Some(dirs::cache_dir()?.join(format!("laocoon/patterns/{:x}.{}", hash.finalize(), Pattern::EXTENSION)))
}

/// A file that is cut short fails its checksum, and is then made again.
fn keep(pattern: &Pattern, cached: &Path) -> std::io::Result<()> {
    cached.parent().map(std::fs::create_dir_all).transpose()?;
    pattern.write(&mut std::fs::File::create(cached)?)
}

/// Writes `NAME-N.pattern` for each finding that has one.
pub(crate) fn save_patterns(scans: &mut [Scan], folder: &Path, outputs: &Outputs, caller: &dyn Caller) -> Result<()> {
    for (name, scan) in file_names(scans).into_iter().zip(scans) {
        for (finding, number) in scan.findings.iter_mut().zip(1..) {
            let Some(pattern) = finding.marks.pattern.take() else {
                caller.warn(&format_args!(
                    "finding {number} of {name} is too small or too large to be saved as a pattern"
                ));
                continue;
            };
            let path = folder.join(format!("{name}-{number}.{}", Pattern::EXTENSION));
            outputs.write(&outputs.claim(&path)?, |file| pattern.write(file))?;
            finding.marks.pattern_file = Some(path);
        }
    }
    Ok(())
}
