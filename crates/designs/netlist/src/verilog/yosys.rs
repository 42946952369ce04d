//! Behavioural Verilog, lowered to gates by Yosys.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::lexer::in_name;
use crate::read::ReadOptions;
use crate::source::{self, Line, SourceMap};

/// Nothing here optimises across registers, and every named signal is kept: logic that drives no output may be a
/// Trojan. `zinit` rewrites registers that start at 1, since stored bits start at 0 in the simulator.
const PASSES: &str = "setattr -set keep 1 w:\\*; proc; tribuf; opt_clean; memory_collect; memory_map; techmap; \
    opt_expr -keepdc; opt_clean; dfflegalize -cell $_DFF_?_ 01 -cell $_DFF_???_ 01 -cell $_DFFSR_???_ 01 \
    -cell $_DLATCH_?_ 01 -cell $_DLATCH_???_ 01 -cell $_DLATCHSR_???_ 01; zinit; techmap; \
    write_verilog -noexpr";

/// Structural Verilog for the design; or the end of a sentence that says why there is none.
pub(super) fn synthesise(paths: &[PathBuf], top: Option<&str>, options: &ReadOptions) -> Result<String, String> {
    let Some(program) = &options.yosys else { return Err("and reading it through Yosys is turned off".into()) };
    let hierarchy = match top {
        // The name goes into a script.
        Some(top) if !top.bytes().all(in_name) => return Err("and Yosys needs a top module with a plain name".into()),
        Some(top) => format!("hierarchy -top {top}"),
        None => "hierarchy".into(),
    };
    let system_verilog = paths.iter().any(|path| source::extension(path) == "sv");
    let run = |frontend: &str| {
        let mut command = Command::new(program);
        command.args(["-q", "-f", frontend, "-p", &format!("{hierarchy}; {PASSES}")]);
        command.args(paths.iter().map(|path| as_argument(path))).stdin(Stdio::null()).output()
    };
    // Without `-nodpi`, Yosys calls any C function that the design imports.
    // Plain Verilog may use SystemVerilog's keywords as names, and `.v` files may hold SystemVerilog.
    let mut output = run(if system_verilog { "verilog -nodpi -sv" } else { "verilog -nodpi" });
    if !system_verilog && output.as_ref().is_ok_and(|output| !output.status.success()) {
        output = run("verilog -nodpi -sv");
    }
    match output {
        Ok(output) if output.status.success() => Ok(source::decode(&output.stdout)),
        Ok(output) => {
            let messages = source::decode(&output.stderr);
            let error = messages.lines().find(|line| line.contains("ERROR")).map_or_else(|| output.status.to_string(), str::to_owned);
            Err(format!("and Yosys could not synthesise it: {error}"))
        }
        Err(error) if error.kind() == ErrorKind::NotFound => Err(
            "so it needs Yosys, which is not on the PATH; install it (`apt install yosys`, `brew install yosys`) or give a synthesised netlist".into(),
        ),
        Err(error) => Err(format!("and Yosys could not be run: {error}")),
    }
}

/// So that no file name is taken for an option.
fn as_argument(path: &Path) -> PathBuf {
    Path::new(".").join(path)
}

/// The first place in `src = "a.v:3.5-3.9|techmap.v:..."` that is in one of the user's files.
pub(super) fn source_line(attributes: &str, sources: &SourceMap) -> Line {
    let places = attributes.split_once("src = \"").and_then(|(_, after)| after.split('"').next()).unwrap_or_default();
    let line = |place: &str| {
        let (file, span) = place.rsplit_once(':')?;
        let line: Line = span.split('.').next()?.parse().ok()?;
        let (_, first) = sources.files().iter().find(|(path, _)| as_argument(path) == as_argument(Path::new(file)))?;
        first.checked_add(line.checked_sub(1)?)
    };
    places.split('|').find_map(line).unwrap_or(0)
}
