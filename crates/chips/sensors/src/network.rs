//! A circuit with its rings and its test load on sites of the die.

use serde::Serialize;

use crate::circuit::Circuit;
use crate::die::{Die, FreeSites, Point, Site};
use crate::error::{SensorError, in_range};

pub(crate) const MOST_RINGS: usize = 4096;
const LARGEST_LOAD: usize = 16_384;

#[derive(Clone, Debug, Serialize)]
pub struct Ring {
    pub ring: String,
    /// Its middle.
    pub position: Point,
    #[serde(skip)]
    pub(crate) sites: Vec<Site>,
}

#[derive(Clone, Copy, Debug)]
pub struct LoadPlan {
    pub flip_flops: usize,
    /// Without one, it lies in the middle of the rings' area.
    pub position: Option<Point>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Load {
    pub flip_flops: usize,
    /// The mean of its sites.
    pub position: Point,
    pub nearest_ring: String,
    #[serde(skip)]
    pub(crate) sites: Vec<Site>,
}

#[derive(Clone, Debug)]
pub struct Network {
    pub circuit: Circuit,
    pub rings: Vec<Ring>,
    pub load: Option<Load>,
}

impl Network {
    /// Puts each ring upright on the free sites nearest to its place, and then the load, which so moves no ring.
    pub fn place(circuit: Circuit, die: &Die, places: &[Point], load: Option<LoadPlan>) -> Result<Self, SensorError> {
        circuit.check()?;
        in_range("grid", (1..=MOST_RINGS).contains(&places.len()), "of 1 to 4096 rings")?;
        let height = circuit.gates_per_ring().div_ceil(die.target().gates_per_site()) as u32;
        let mut free = FreeSites::new(die);
        let mut rings = Vec::new();
        for (ring, &place) in laocoon_tables::ring_names(places.len()).into_iter().zip(places) {
            laocoon_core::stop::check();
            let Some(sites) = free.column_near(place, height) else {
                let stages = circuit.stages;
                return Err(SensorError::NoRoomForRings { placed: rings.len(), wanted: places.len(), stages });
            };
            rings.push(Ring { ring, position: middle_of(&sites, die), sites });
        }
        let mut network = Self { circuit, rings, load: None };
        network.load = load.map(|plan| network.place_load(plan, die, &mut free)).transpose()?;
        Ok(network)
    }

    fn place_load(&self, plan: LoadPlan, die: &Die, free: &mut FreeSites) -> Result<Load, SensorError> {
        let LoadPlan { flip_flops, position } = plan;
        in_range("load", (1..=LARGEST_LOAD).contains(&flip_flops), "from 1 to 16384")?;
        let [low, high] = die.bounds();
        let wanted = position.unwrap_or([0, 1].map(|axis| low[axis].midpoint(high[axis])));
        die.site_at("load_at", wanted)?;
        let sites = (0..flip_flops.div_ceil(die.target().gates_per_site())).map(|_| free.site_near(wanted));
        let sites: Vec<Site> = sites.collect::<Option<_>>().ok_or(SensorError::NoRoomForLoad(flip_flops))?;
        let position = middle_of(&sites, die);
        let nearest_ring = self.rings[crate::layout::nearest(&self.positions(), position)].ring.clone();
        Ok(Load { flip_flops, position, nearest_ring, sites })
    }

    pub fn positions(&self) -> Vec<Point> {
        self.rings.iter().map(|ring| ring.position).collect()
    }

    /// The ring's gates in the order of its loop, and then its tap.
    pub(crate) fn gates_of(&self, ring: &Ring) -> Vec<Gate> {
        let stages = (0..self.circuit.stages).map(|stage| format!("{}_stage{stage}", ring.ring));
        self.seated(stages.chain([format!("{}_tap", ring.ring)]), &ring.sites)
    }

    pub(crate) fn toggles_of(&self, load: &Load) -> Vec<Gate> {
        self.seated((1..=load.flip_flops).map(|toggle| format!("toggle{toggle}")), &load.sites)
    }

    fn seated(&self, names: impl Iterator<Item = String>, sites: &[Site]) -> Vec<Gate> {
        let per_site = self.circuit.board.target.gates_per_site();
        names
            .enumerate()
            .map(|(index, name)| Gate { name, site: sites[index / per_site], slot: index % per_site })
            .collect()
    }
}

/// An instance, and which of its site's gates it takes.
pub(crate) struct Gate {
    pub name: String,
    pub site: Site,
    pub slot: usize,
}

fn middle_of(sites: &[Site], die: &Die) -> Point {
    [0, 1].map(|axis| sites.iter().map(|&site| die.middle(site)[axis]).sum::<f64>() / sites.len() as f64)
}
