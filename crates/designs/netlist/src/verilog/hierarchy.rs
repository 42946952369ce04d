//! Which module is the top, and which modules it needs.

use foldhash::HashMap;
use itertools::Itertools;

use super::syntax::{Module, Symbols};
use crate::source::{Fault, SourceMap, excerpt};

pub(super) struct Hierarchy<'a> {
    pub modules: Vec<Module<'a>>,
    by_name: HashMap<&'a str, usize>,
    children: Vec<Vec<usize>>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(parsed: Vec<Module<'a>>, symbols: &Symbols, sources: &SourceMap) -> Result<Self, Fault> {
        let mut this = Self { modules: Vec::new(), by_name: HashMap::default(), children: Vec::new() };
        for module in parsed {
            let Some(known) = this.find(module.name).map(|index| &mut this.modules[index]) else {
                this.by_name.insert(module.name, this.modules.len());
                this.modules.push(module);
                continue;
            };
            // Benchmark files each carry their own copy of `dff`, and tools write stubs beside definitions.
            if known.is_stub() {
                *known = module;
            } else if !module.is_stub() && !known.text.split_whitespace().eq(module.text.split_whitespace()) {
                let first = sources.locate(known.line).map(|location| format!(" at {location}")).unwrap_or_default();
                return Err(Fault::new(
                    module.line,
                    format!("module `{}` is already defined differently{first}", excerpt(module.name)),
                ));
            }
        }
        let children =
            |module: &Module| module.mentions.iter().filter_map(|&symbol| this.find(symbols.name(symbol))).collect();
        this.children = this.modules.iter().map(children).collect();
        Ok(this)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    /// The top module, where that is plain: the one that is named, or the only one with logic that no other uses.
    pub fn top(&self, named: Option<&str>) -> Option<usize> {
        if let Some(name) = named {
            return self.find(name);
        }
        let mut is_root = self.modules.iter().map(|module| !module.is_stub()).collect_vec();
        self.children.iter().flatten().for_each(|&child| is_root[child] = false);
        let top = is_root.into_iter().positions(|is_root| is_root).exactly_one().ok()?;
        // A module with no ports may be a testbench.
        (!self.modules[top].ports.is_empty()).then_some(top)
    }

    /// `top` and the modules below it, each after those that it uses.
    pub fn needed_by(&self, top: usize) -> Result<Vec<usize>, Fault> {
        let (mut open, mut seen) = (vec![false; self.modules.len()], vec![false; self.modules.len()]);
        let (mut order, mut path) = (Vec::new(), vec![(top, self.children[top].iter())]);
        (open[top], seen[top]) = (true, true);
        while let Some((index, children)) = path.last_mut() {
            let module = &self.modules[*index];
            match children.next() {
                Some(&child) if open[child] => {
                    return Err(Fault::new(
                        module.line,
                        format!("module `{}` contains itself", excerpt(self.modules[child].name)),
                    ));
                }
                Some(&child) if !seen[child] => {
                    (open[child], seen[child]) = (true, true);
                    path.push((child, self.children[child].iter()));
                }
                Some(_) => {}
                None => {
                    open[*index] = false;
                    order.push(*index);
                    path.pop();
                }
            }
        }
        Ok(order)
    }

    /// The modules that hold logic but are no part of the design.
    pub fn unused(&self, needed: &[usize]) -> Vec<String> {
        let mut unused = self.modules.iter().map(|module| !module.is_stub()).collect_vec();
        needed.iter().for_each(|&index| unused[index] = false);
        unused.into_iter().positions(|unused| unused).map(|index| excerpt(self.modules[index].name)).collect()
    }
}
