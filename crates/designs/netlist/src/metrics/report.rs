//! Design Compiler's `report_area` and `report_power`.

use std::path::Path;

use super::area::Area;
use super::design::DesignMetrics;
use super::power::{Power, PowerParts};
use crate::source::{self, Fault, Line, ReadError, excerpt};
use crate::units;

/// One report: the lines from its `Report :` line to the next.
struct Section<'a> {
    start: Line,
    lines: &'a [&'a str],
}

/// A design whose reports are still being collected.
struct Pair<'a> {
    file: &'a Path,
    design: String,
    area: Option<Area>,
    power: Option<Power>,
}

impl DesignMetrics {
    /// From the output of `report_area` and `report_power`, in any order and in one file or several.
    /// Reports are paired by their folder and their `Design` line.
    pub fn from_reports(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>, ReadError> {
        read(paths.iter().map(AsRef::as_ref))
    }
}

fn read<'a>(paths: impl Iterator<Item = &'a Path>) -> Result<Vec<DesignMetrics>, ReadError> {
    let mut pairs = Vec::new();
    for path in paths {
        collect(path, &source::read_text(path)?, &mut pairs).map_err(|fault| fault.in_file(path))?;
    }
    let complete = |pair: Pair| match (pair.area, pair.power) {
        (Some(area), Some(power)) => Ok(DesignMetrics { design: pair.design, area, power }),
        (area, _) => {
            let missing = if area.is_none() { "report_area" } else { "report_power" };
            Err(ReadError::file(
                pair.file,
                format!("design `{}` also needs the output of {missing}, from the same folder", pair.design),
            ))
        }
    };
    pairs.into_iter().map(complete).collect()
}

fn collect<'a>(path: &'a Path, text: &str, pairs: &mut Vec<Pair<'a>>) -> Result<(), Fault> {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let mut start = 1;
    let mut found = false;
    for lines in lines.chunk_by(|_, next| value_after(next, "Report").is_none()) {
        let section = Section { start, lines };
        start += lines.len() as Line;
        let (area, power) = match value_after(lines[0], "Report") {
            Some("area") => (Some(section.area()?), None),
            Some("power") => (None, Some(section.power()?)),
            _ => continue,
        };
        found = true;
        let design = section.field("Design")?.1;
        let awaits = |pair: &&mut Pair| {
            pair.design == design
                && pair.file.parent() == path.parent()
                && pair.area.is_none() == area.is_some()
                && pair.power.is_none() == power.is_some()
        };
        // Variants of one design share its name, so a file of the same stem comes first.
        match pairs.iter_mut().filter(awaits).min_by_key(|pair| pair.file.file_stem() != path.file_stem()) {
            Some(pair) => {
                pair.area = pair.area.or(area);
                pair.power = pair.power.or(power);
            }
            None => pairs.push(Pair { file: path, design: design.to_owned(), area, power }),
        }
    }
    if found { Ok(()) } else { Err(Fault::new(1, "no `Report : area` or `Report : power` in this file")) }
}

/// What follows `name:` or `name =`.
fn value_after<'a>(line: &'a str, name: &str) -> Option<&'a str> {
    line.strip_prefix(name)?.trim_start().strip_prefix([':', '=']).map(str::trim)
}

impl<'a> Section<'a> {
    fn find(&self, what: &str, pick: impl Fn(&'a str) -> Option<&'a str>) -> Result<(Line, &'a str), Fault> {
        let found = (self.start..).zip(self.lines).find_map(|(number, line)| Some((number, pick(line)?)));
        found.ok_or_else(|| Fault::new(self.start, format!("this report has no `{what}` line")))
    }

    fn field(&self, name: &str) -> Result<(Line, &'a str), Fault> {
        self.find(name, |line| value_after(line, name))
    }

    fn parsed<T>(&self, name: &str, parse: impl Fn(&str) -> Option<T>) -> Result<T, Fault> {
        let (line, text) = self.field(name)?;
        let value = text.split('(').next().unwrap_or_default().trim();
        parse(value).ok_or_else(|| Fault::new(line, format!("`{name}`: cannot read `{}`", excerpt(text))))
    }

    fn area(&self) -> Result<Area, Fault> {
        let count = |what| self.parsed(&format!("Number of {what}"), |text| text.parse().ok());
        Ok(Area {
            ports: count("ports")?,
            nets: count("nets")?,
            cells: count("cells")?,
            sequential_cells: count("sequential cells")?,
            references: count("references")?,
            cell_area: self
                .parsed("Total cell area", |text| text.parse().ok().filter(|area: &f64| area.is_finite()))?,
        })
    }

    fn power(&self) -> Result<Power, Fault> {
        let watts = |name| self.parsed(name, |text| units::parse(text, 'W'));
        let total = PowerParts {
            internal_w: watts("Cell Internal Power")?,
            switching_w: watts("Net Switching Power")?,
            leakage_w: watts("Cell Leakage Power")?,
        };
        let dynamic = watts("Dynamic Power Units")?;
        let leakage = watts("Leakage Power Units")?;
        let (line, row) = self.find("combinational", |line| line.strip_prefix("combinational"))?;
        let numbers = row
            .split_whitespace()
            .take(3)
            .map_while(|word| word.parse().ok().filter(|number: &f64| number.is_finite()));
        let [internal, switching, leaked] = numbers.collect::<Vec<f64>>()[..] else {
            return Err(Fault::new(
                line,
                "expected the internal, switching and leakage power of the combinational cells",
            ));
        };
        Ok(Power {
            total,
            combinational: PowerParts {
                internal_w: internal * dynamic,
                switching_w: switching * dynamic,
                leakage_w: leaked * leakage,
            },
        })
    }
}
