//! Writes Trojans into one RTL file: `infect_rtl SOURCE SEED... < NETLIST.json`
//!
//! The netlist is Yosys's JSON of the source. Each Trojan is printed as one line of JSON.

use std::error::Error;
use std::{env, fs, io};

use laocoon_insert::rtl::{RtlHost, RtlSettings};
use laocoon_netlist::words::Design;
use serde_json::json;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let text = fs::read_to_string(arguments.next().ok_or("name a source file")?)?;
    let design = Design::from_yosys_json(io::read_to_string(io::stdin())?.as_bytes(), |name| Some(name.into()))?;
    let host = RtlHost::new(&design, &[&text])?;
    for seed in arguments {
        let trojan = host.insert(&RtlSettings { seed: seed.parse()?, ..RtlSettings::default() })?;
        let file = &trojan.files[0];
        let lines: Vec<[u32; 2]> = file.lines.iter().map(|lines| [*lines.start(), *lines.end()]).collect();
        println!("{}", json!({ "text": file.text, "lines": lines, "facts": trojan.facts }));
    }
    Ok(())
}
