//! Pairs the vertices of two cell graphs. Matches spread from the ports along the edges, the best supported first, so
//! that a change in one place is surrounded before anything near it is decided.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use itertools::{Itertools, iproduct};
use laocoon_core::stop;

use super::cell_graph::{CellGraph, Colours, Edge, Vertex};
use super::ports::PortPairs;

/// Scores down to each of these are accepted in turn.
const STAGES: [i32; 3] = [24, 12, 4];
/// A pair waits for better evidence if another has as good a claim to one of its vertices.
const RIVAL_PENALTY: i32 = 20;
const MOST_PAIRS_IN_A_GROUP: usize = 64;
const MOST_SWEEPS: usize = 6;
const REPAIRS: usize = 2;
const READERS_CONSULTED: usize = 8;

pub(super) struct Matching<'a> {
    sides: [&'a CellGraph<'a>; 2],
    /// For each vertex of the design, and of the golden netlist.
    partners: [Vec<Option<Vertex>>; 2],
    /// Each proposal's priority, the pair, and its score when it was made.
    queue: BinaryHeap<(i32, Reverse<[Vertex; 2]>, i32)>,
    is_port: Vec<bool>,
}

impl<'a> Matching<'a> {
    pub fn new(sides: [&'a CellGraph<'a>; 2], ports: &PortPairs) -> Self {
        let partners = sides.map(|side| vec![None; side.kinds.len()]);
        let mut this = Self { sides, partners, queue: BinaryHeap::new(), is_port: vec![false; sides[0].kinds.len()] };
        let given = sides.map(|side| side.netlist().inputs().chain(side.netlist().nets().take(3)).collect_vec());
        let constants = (1..=3).map(|back| [0, 1].map(|side| given[side].len() - back));
        let vertex = |side: usize, place: usize| sides[side].sources[given[side][place].index()].vertex;
        let inputs =
            ports.inputs.iter().copied().chain(constants).map(|pair| [0, 1].map(|side| vertex(side, pair[side])));
        let outputs =
            ports.outputs.iter().map(|pair| [0, 1].map(|side| sides[side].first_output + pair[side] as Vertex));
        for pair in inputs.chain(outputs) {
            if this.is_open(pair) {
                this.join(pair);
                this.is_port[pair[0] as usize] = true;
            }
        }
        this.spread();
        for _ in 0..REPAIRS {
            let doubtful = this.doubtful();
            if doubtful.is_empty() {
                break;
            }
            for vertex in doubtful {
                this.part(vertex);
            }
            this.spread();
        }
        this.pair_changed_gates();
        this
    }

    pub fn partner(&self, side: usize, vertex: Vertex) -> Option<Vertex> {
        self.partners[side][vertex as usize]
    }

    /// Whether the two have the same kind and the same inputs.
    pub fn agree(&self, pair: [Vertex; 2]) -> bool {
        let counts = [0, 1].map(|side| self.sides[side].inputs(pair[side]).len());
        self.same_kind(pair) && counts == [self.shared_inputs(pair); 2]
    }

    pub fn same_kind(&self, [ours, theirs]: [Vertex; 2]) -> bool {
        self.sides[0].kinds[ours as usize] == self.sides[1].kinds[theirs as usize]
    }

    fn is_open(&self, [ours, theirs]: [Vertex; 2]) -> bool {
        self.partner(0, ours).is_none() && self.partner(1, theirs).is_none()
    }

    fn join(&mut self, [ours, theirs]: [Vertex; 2]) {
        self.partners[0][ours as usize] = Some(theirs);
        self.partners[1][theirs as usize] = Some(ours);
    }

    fn part(&mut self, ours: Vertex) {
        if !self.is_port[ours as usize]
            && let Some(theirs) = self.partners[0][ours as usize].take()
        {
            self.partners[1][theirs as usize] = None;
        }
    }

    fn pairs(&self) -> impl Iterator<Item = [Vertex; 2]> {
        (0..).zip(&self.partners[0]).filter_map(|(ours, theirs)| Some([ours, (*theirs)?]))
    }

    fn unmatched(&self, side: usize) -> Vec<Vertex> {
        self.sides[side].vertices().filter(|&vertex| self.partner(side, vertex).is_none()).collect()
    }

    /// Whether the partner of an input of one vertex is the same input of `other`.
    fn is_mirrored(&self, side: usize, edge: Edge, other: Vertex) -> bool {
        let theirs = self.sides[1 - side].inputs(other);
        self.partner(side, edge.vertex).is_some_and(|vertex| theirs.binary_search(&Edge { vertex, ..edge }).is_ok())
    }

    fn shared_inputs(&self, pair: [Vertex; 2]) -> usize {
        let mirrored = |side: usize| {
            self.sides[side]
                .inputs(pair[side])
                .iter()
                .filter(|&&edge| self.is_mirrored(side, edge, pair[1 - side]))
                .count()
        };
        mirrored(0).min(mirrored(1))
    }

    /// What lies upstream counts for most: a gate spliced in after another has that one's readers, but not its inputs.
    fn score(&self, pair @ [ours, theirs]: [Vertex; 2]) -> i32 {
        let [upstream, downstream] = [0, 1].map(|direction| {
            let [a, b]: [Colours; 2] = [0, 1].map(|side| self.sides[side].colours[direction][pair[side] as usize]);
            a.iter().zip(b).take_while(|(a, b)| **a == *b).count() as i32
        });
        let decided = |side: usize| {
            self.sides[side].inputs(pair[side]).iter().filter(|edge| self.partner(side, edge.vertex).is_some()).count()
        };
        let shared = self.shared_inputs(pair) as i32;
        let count = self.sides[0].inputs(ours).len().max(1) as i32;
        let conflicts = (decided(0) + decided(1)) as i32 - 2 * shared;
        let readers = self.sides[0].readers(ours).iter().take(READERS_CONSULTED);
        let verdicts = readers.filter_map(|reader| {
            Some(
                self.sides[1]
                    .inputs(self.partner(0, reader.vertex)?)
                    .binary_search(&Edge { vertex: theirs, ..*reader })
                    .is_ok(),
            )
        });
        let read_alike = verdicts.max().map_or(0, |any| if any { 6 } else { -3 });
        4 * upstream + downstream + (12 * shared - 6 * conflicts) / count + read_alike
    }

    fn spread(&mut self) {
        for (stage, least) in STAGES.into_iter().enumerate() {
            for _ in 0..MOST_SWEEPS {
                let before = self.unmatched(0);
                let design = self.sides[0];
                let near = before.iter().flat_map(|&vertex| [design.inputs(vertex), design.readers(vertex)]);
                let frontier = near.flatten().filter_map(|edge| Some([edge.vertex, self.partner(0, edge.vertex)?]));
                for pair in frontier.sorted_unstable().dedup() {
                    self.propose_neighbours(pair);
                }
                // Logic that touches no port has only its own shape to go by.
                if stage > 0 {
                    let all = [0, 1]
                        .map(|side| self.unmatched(side).into_iter().map(|vertex| Edge { label: 0, vertex }).collect());
                    self.propose(all, 0, stage + 1 == STAGES.len());
                }
                if self.accept(least) == 0 {
                    break;
                }
            }
        }
        self.queue.clear();
    }

    fn accept(&mut self, least: i32) -> usize {
        let mut accepted = 0;
        while let Some(&(priority, Reverse(pair), score)) =
            self.queue.peek().filter(|(priority, ..)| *priority >= least)
        {
            stop::check();
            self.queue.pop();
            if !self.is_open(pair) {
                continue;
            }
            let now = self.score(pair);
            if now < score {
                self.queue.push((priority + now - score, Reverse(pair), now));
            } else {
                self.join(pair);
                self.propose_neighbours(pair);
                accepted += 1;
            }
        }
        accepted
    }

    fn propose_neighbours(&mut self, pair: [Vertex; 2]) {
        for upstream in [true, false] {
            let open = [0, 1].map(|side| {
                let graph = self.sides[side];
                let edges = if upstream { graph.inputs(pair[side]) } else { graph.readers(pair[side]) };
                edges.iter().copied().filter(|edge| self.partner(side, edge.vertex).is_none()).dedup().collect()
            });
            self.propose(open, 0, false);
        }
    }

    /// Groups the vertices by edge and kind, and a group that is too large by ever more distant colours. With
    /// `settles_ties`, those that nothing tells apart are proposed in order.
    fn propose(&mut self, mut open: [Vec<Edge>; 2], level: usize, settles_ties: bool) {
        const LEVELS: usize = size_of::<Colours>() / size_of::<u16>();
        if open.iter().any(Vec::is_empty) {
            return;
        }
        let sides = self.sides;
        let key = |side: usize, edge: &Edge| {
            let colour = |level: usize| sides[side].colours[level / LEVELS][edge.vertex as usize][level % LEVELS];
            (edge.label, sides[side].kinds[edge.vertex as usize], level.checked_sub(1).map(colour))
        };
        for (side, edges) in open.iter_mut().enumerate() {
            edges.sort_by_key(|edge| key(side, edge));
        }
        let [ours, theirs] = [0, 1].map(|side| open[side].chunk_by(move |a, b| key(side, a) == key(side, b)));
        for (ours, theirs) in
            ours.merge_join_by(theirs, |a, b| key(0, &a[0]).cmp(&key(1, &b[0]))).filter_map(|groups| groups.both())
        {
            if ours.len() * theirs.len() <= MOST_PAIRS_IN_A_GROUP {
                self.enqueue(iproduct!(ours, theirs).map(|(a, b)| [a.vertex, b.vertex]).collect());
            } else if level < 2 * LEVELS {
                self.propose([ours.to_vec(), theirs.to_vec()], level + 1, settles_ties);
            } else if settles_ties {
                let pairs = ours.iter().zip(theirs).map(|(a, b)| [a.vertex, b.vertex]);
                for pair in pairs {
                    self.queue.push((STAGES[STAGES.len() - 1], Reverse(pair), self.score(pair)));
                }
            }
        }
    }

    fn enqueue(&mut self, pairs: Vec<[Vertex; 2]>) {
        let scored = pairs.into_iter().map(|pair| (pair, self.score(pair))).collect_vec();
        let least = STAGES[STAGES.len() - 1];
        for &(pair, score) in scored.iter().filter(|(_, score)| *score >= least) {
            let is_rival = |&(other, theirs): &([Vertex; 2], i32)| {
                (other[0] == pair[0]) != (other[1] == pair[1]) && theirs >= score
            };
            let priority = if scored.iter().any(is_rival) { (score - RIVAL_PENALTY).max(least) } else { score };
            self.queue.push((priority, Reverse(pair), score));
        }
    }

    /// The design's vertices at each disagreement, to be matched again now that their surroundings are known.
    fn doubtful(&self) -> Vec<Vertex> {
        let mut doubtful = Vec::new();
        for pair in self.pairs().filter(|&pair| !self.agree(pair)) {
            for side in 0..2 {
                let odd = self.sides[side]
                    .inputs(pair[side])
                    .iter()
                    .filter(|&&edge| !self.is_mirrored(side, edge, pair[1 - side]));
                doubtful.extend(
                    odd.filter_map(|edge| if side == 0 { Some(edge.vertex) } else { self.partner(1, edge.vertex) }),
                );
            }
            if self.shared_inputs(pair) == 0 {
                doubtful.push(pair[0]);
            }
        }
        doubtful
    }

    /// Gates of any kinds that have the same inputs, or the same reader and half of the golden gate's inputs.
    fn pair_changed_gates(&mut self) {
        let [design, golden] = self.sides;
        for theirs in self.unmatched(1).into_iter().filter(|&vertex| golden.gate(vertex).is_some()) {
            let wanted = golden.inputs(theirs).iter().filter_map(|edge| self.partner(1, edge.vertex)).collect_vec();
            let shared = |ours: Vertex| design.inputs(ours).iter().filter(|edge| wanted.contains(&edge.vertex)).count();
            let readers = golden.readers(theirs).iter().filter_map(|edge| self.partner(1, edge.vertex));
            let rivals =
                readers.take(READERS_CONSULTED).flat_map(|reader| design.inputs(reader)).map(|edge| edge.vertex);
            let siblings = wanted.iter().map(|&source| design.readers(source)).min_by_key(|readers| readers.len());
            let siblings = siblings.unwrap_or_default().iter().take(READERS_CONSULTED).map(|edge| edge.vertex);
            let is_alike =
                |&ours: &Vertex| [shared(ours), design.inputs(ours).len()] == [golden.inputs(theirs).len(); 2];
            let best = siblings
                .filter(is_alike)
                .chain(rivals)
                .filter(|&ours| self.is_open([ours, theirs]) && design.gate(ours).is_some())
                .max_by_key(|&ours| shared(ours));
            if let Some(ours) = best.filter(|&ours| 2 * shared(ours) >= golden.inputs(theirs).len().max(1)) {
                self.join([ours, theirs]);
            }
        }
    }
}
