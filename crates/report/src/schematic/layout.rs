//! Blocks in columns, after Sugiyama: loops are cut, a wire gets a place in each column that it passes, and each
//! column is ordered by where its wires lead.

use itertools::Itertools;
use laocoon_scan::Role;

use super::blocks::Block;

pub(super) const BOX_WIDTH: usize = 124;
pub(super) const LINE: usize = 14;
const COLUMN_GAP: usize = 36;
const ROW_GAP: usize = 8;
const MARGIN: usize = 2;
const LISTED_NETS: usize = 5;

pub(super) struct Wire {
    pub from: usize,
    pub points: Vec<[usize; 2]>,
}

pub(super) struct Layout {
    pub blocks: Vec<Block>,
    /// For each block: its text, and its top left corner.
    pub lines: Vec<Vec<String>>,
    pub corners: Vec<[usize; 2]>,
    pub wires: Vec<Wire>,
    pub columns: usize,
    pub size: [usize; 2],
}

/// A block, or a block's wire on its way through a column.
struct Item {
    block: usize,
    /// Counted from the right.
    column: usize,
    height: usize,
    top: usize,
    leads_to: Vec<usize>,
}

pub(super) fn height(lines: &[String]) -> usize {
    LINE * lines.len() + 7
}

impl Layout {
    pub fn new(blocks: Vec<Block>) -> Self {
        let order = upstream_first(&blocks);
        let rank = |block: usize| order.iter().position(|&other| other == block);
        let is_forward = |source: usize, reader: usize| rank(source) < rank(reader);
        let text = |(index, block): (usize, &Block)| {
            let fed_back = block.sources.iter().filter(|(source, _)| !is_forward(*source, index)).map(|(_, net)| net);
            let lists = [
                ('\u{25b8}', block.host_nets.iter().collect_vec()),
                ('\u{21ba}', fed_back.collect()),
                ('\u{2192}', block.results.iter().collect()),
            ];
            block
                .heading
                .iter()
                .cloned()
                .chain(lists.into_iter().flat_map(|(mark, nets)| listed(mark, &nets)))
                .collect_vec()
        };
        let lines = blocks.iter().enumerate().map(text).collect_vec();

        let new = |(block, lines): (usize, &Vec<String>)| Item {
            block,
            column: 0,
            height: height(lines),
            top: 0,
            leads_to: Vec::new(),
        };
        let mut items = lines.iter().enumerate().map(new).collect_vec();
        let links = order
            .iter()
            .rev()
            .flat_map(|&reader| blocks[reader].sources.iter().map(move |&(source, _)| (source, reader)));
        let links = links.filter(|&(source, reader)| is_forward(source, reader)).collect_vec();
        for &(source, reader) in links.iter() {
            items[source].column = items[source].column.max(items[reader].column + 1);
        }
        for (source, reader) in links {
            let mut last = source;
            for column in (items[reader].column + 1..items[source].column).rev() {
                let passing =
                    items.iter().position(|item| (item.block, item.column) == (source, column)).unwrap_or_else(|| {
                        items.push(Item { block: source, column, height: 0, top: 0, leads_to: Vec::new() });
                        let added = items.len() - 1;
                        items[last].leads_to.push(added);
                        added
                    });
                last = passing;
            }
            items[last].leads_to.push(reader);
        }

        let columns = items.iter().map(|item| item.column + 1).max().unwrap_or(1);
        for column in 0..columns {
            stack(&mut items, column);
        }
        let left = |item: &Item| MARGIN + (columns - 1 - item.column) * (BOX_WIDTH + COLUMN_GAP);
        let middle = |item: &Item| MARGIN + item.top + item.height / 2;
        let wire = |from: &Item, to: &Item| {
            let mut points = vec![[left(from) + BOX_WIDTH, middle(from)], [left(to), middle(to)]];
            if to.height == 0 {
                points.push([left(to) + BOX_WIDTH, middle(to)]);
            }
            Wire { from: from.block, points }
        };
        let bottom = items.iter().map(|item| item.top + item.height).max().unwrap_or(0);
        Self {
            corners: items[..blocks.len()].iter().map(|item| [left(item), MARGIN + item.top]).collect(),
            wires: items.iter().flat_map(|from| from.leads_to.iter().map(|&to| wire(from, &items[to]))).collect(),
            size: [2 * MARGIN + columns * (BOX_WIDTH + COLUMN_GAP) - COLUMN_GAP, 2 * MARGIN + bottom],
            blocks,
            lines,
            columns,
        }
    }
}

fn listed(mark: char, nets: &[&String]) -> Vec<String> {
    let shown = if nets.len() > LISTED_NETS { LISTED_NETS - 1 } else { nets.len() };
    let mut lines = nets[..shown].iter().map(|net| format!("{mark} {net}")).collect_vec();
    if shown < nets.len() {
        lines.push(format!("{mark} {} more", nets.len() - shown));
    }
    lines
}

/// Each block after those that it reads, except across a loop, which is cut at a stored bit's output if it has one.
fn upstream_first(blocks: &[Block]) -> Vec<usize> {
    let mut order = Vec::new();
    let mut left = (0..blocks.len()).collect_vec();
    while !left.is_empty() {
        let waits_for = |&block: &usize| {
            let open = blocks[block].sources.iter().map(|(source, _)| *source).filter(|source| left.contains(source));
            let (registered, plain): (Vec<_>, Vec<_>) = open.partition(|&source| blocks[source].role == Role::State);
            let is_free = registered.is_empty() && plain.is_empty();
            (!is_free, blocks[block].role == Role::Payload, plain.len(), registered.len())
        };
        let next = left.iter().position_min_by_key(|block| waits_for(block)).unwrap_or(0);
        order.push(left.remove(next));
    }
    order
}

/// Puts a column's items as near as they fit to the middle of what they lead to.
fn stack(items: &mut [Item], column: usize) {
    let wanted = |index: usize| {
        let middles = items[index].leads_to.iter().map(|&to| items[to].top + items[to].height / 2);
        middles.sum::<usize>() / items[index].leads_to.len().max(1)
    };
    let members =
        items.iter().positions(|item| item.column == column).map(|index| (wanted(index), index)).sorted().collect_vec();
    let mut free = 0;
    for group in members.chunk_by(|a, b| a.0 == b.0) {
        let height: usize = group.iter().map(|&(_, index)| items[index].height + ROW_GAP).sum();
        free = free.max(group[0].0.saturating_sub((height - ROW_GAP) / 2));
        for &(_, index) in group {
            items[index].top = free;
            free += items[index].height + ROW_GAP;
        }
    }
}
