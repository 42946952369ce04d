//! Which module is the top, and which modules it needs.

use foldhash::HashMap;
use itertools::Itertools;
use laocoon_core::first_few;

use super::syntax::{Module, Symbols};
use crate::read::ReadOptions;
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
        let children = |(index, module): (usize, &Module)| {
            let mentioned = module.mentions.iter().filter_map(|&symbol| this.find(symbols.name(symbol)));
            // A behavioural module may have a signal of its own name, or recurse under a parameter.
            mentioned.filter(|&child| child != index || module.behavioural.is_none()).collect()
        };
        this.children = this.modules.iter().enumerate().map(children).collect();
        Ok(this)
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    fn list(&self, modules: &[usize]) -> String {
        first_few(modules.iter().map(|&index| format!("`{}`", excerpt(self.modules[index].name))), 8)
    }

    /// The one module that no other uses. Stubs and models of known cells give way to any other.
    pub fn top(&self, named: Option<&str>, options: &ReadOptions) -> Result<usize, Fault> {
        let all = (0..self.modules.len()).collect_vec();
        if all.is_empty() {
            return Err(Fault::new(0, "no Verilog module in this file"));
        }
        if let Some(name) = named {
            return self
                .find(name)
                .ok_or_else(|| Fault::new(0, format!("no module `{name}`; there are {}", self.list(&all))));
        }
        let mut used = vec![false; all.len()];
        self.children.iter().flatten().for_each(|&child| used[child] = true);
        let roots = all.into_iter().filter(|&index| !used[index]).collect_vec();
        let is_design = |module: &Module| !module.is_stub() && !options.has_cell(module.name);
        let designs = roots.iter().copied().filter(|&index| is_design(&self.modules[index])).collect_vec();
        match if designs.is_empty() { &roots[..] } else { &designs[..] } {
            [top] => Ok(*top),
            [] => Err(self
                .needed_by(0)
                .err()
                .unwrap_or_else(|| Fault::new(0, "every module is used by another; name the top with --top"))),
            several => {
                Err(Fault::new(0, format!("no module uses {}; name the top one with --top", self.list(several))))
            }
        }
    }

    /// `top` and the modules below it, each after those that it uses.
    pub fn needed_by(&self, top: usize) -> Result<Vec<usize>, Fault> {
        let (mut open, mut seen) = (vec![false; self.modules.len()], vec![false; self.modules.len()]);
        let (mut order, mut path) = (Vec::new(), vec![(top, self.children[top].iter())]);
        (open[top], seen[top]) = (true, true);
        while let Some((index, children)) = path.last_mut() {
            let module = &self.modules[*index];
            if let Some(fault) = &module.behavioural {
                return Err(fault.clone());
            }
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

    /// A note on the modules that hold logic but are no part of the design.
    pub fn unused(&self, needed: &[usize]) -> Option<String> {
        let mut unused = self.modules.iter().map(|module| !module.is_stub()).collect_vec();
        needed.iter().for_each(|&index| unused[index] = false);
        let unused = unused.into_iter().positions(|unused| unused).collect_vec();
        (!unused.is_empty()).then(|| format!("left out, as the top module does not use them: {}", self.list(&unused)))
    }
}
