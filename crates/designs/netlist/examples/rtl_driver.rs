//! Reads a design as it is delivered, with its other builds, and prints what was read as JSON.
//!
//! `rtl_driver [--top NAME] [-f LIST] [-I FOLDER] [-D MACRO] [-G PARAMETER] [--opaque] [--first-build] PATH...`

use std::error::Error;

use laocoon_netlist::{Netlist, ReadOptions};
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let mut options = ReadOptions::default();
    let mut paths = Vec::new();
    let mut all_builds = true;
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut value = || arguments.next().ok_or(format!("{argument} needs a value"));
        match argument.as_str() {
            "--top" => options.top = Some(value()?),
            "-f" => options.file_lists.push(value()?.into()),
            "-I" => options.include_folders.push(value()?.into()),
            "-D" => options.defines.push(value()?),
            "-G" => options.parameters.push(value()?),
            "--opaque" => options.opaque = true,
            "--first-build" => all_builds = false,
            _ => paths.push(argument),
        }
    }
    let netlist = Netlist::read(&paths, &options).map_err(|error| error.to_string())?;
    let others = if all_builds { netlist.other_builds() } else { Default::default() };
    let unexamined = netlist.unexamined().iter().chain(&others.unexamined);
    let read = json!({
        "top": netlist.name(),
        "builds": others.builds.iter().map(|build| laocoon_netlist::Choice::list(&build.choices)).collect::<Vec<_>>(),
        "unexamined": unexamined.map(ToString::to_string).collect::<Vec<_>>(),
        "warnings": netlist.warnings().iter().chain(&others.notes).map(ToString::to_string).collect::<Vec<_>>(),
    });
    println!("{read:#}");
    Ok(())
}
