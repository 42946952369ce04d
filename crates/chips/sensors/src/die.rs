//! The sites of a die, and which of them are free.

use std::collections::HashSet;

use itertools::Itertools;
use laocoon_core::Setting;

use crate::board::{Board, Target};
use crate::error::{SensorError, in_range};

/// `[x, y]`, in the target's [unit](Target::unit).
pub type Point = [f64; 2];

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    (a[0] - b[0]).hypot(a[1] - b[1])
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Site {
    pub x: u32,
    pub y: u32,
}

/// A rectangle of sites, with its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    first: Site,
    last: Site,
}

impl Area {
    pub(crate) const fn new([x0, y0, x1, y1]: [u32; 4]) -> Self {
        Self { first: Site { x: x0, y: y0 }, last: Site { x: x1, y: y1 } }
    }

    fn holds(self, site: Site) -> bool {
        (self.first.x..=self.last.x).contains(&site.x) && (self.first.y..=self.last.y).contains(&site.y)
    }
}

#[derive(Clone, Debug)]
pub struct Die {
    target: Target,
    sites: Area,
    holes: &'static [Area],
    /// The part that the rings watch.
    watched: Area,
}

impl Die {
    pub fn of(board: &Board) -> Self {
        Self { target: board.target, sites: board.sites, holes: board.holes, watched: board.sites }
    }

    /// An ASIC of this width and height.
    pub fn of_size(micrometres: &[u32]) -> Result<Self, SensorError> {
        let is_size = micrometres.len() == 2 && micrometres.iter().all(|side| (40..=50_000).contains(side));
        in_range("die", is_size, "a width and a height of 40 to 50000 micrometres")?;
        let pitch = Target::Asic.pitch();
        let sites = Area::new([0, 0, micrometres[0] / pitch - 1, micrometres[1] / pitch - 1]);
        Ok(Self { target: Target::Asic, sites, holes: &[], watched: sites })
    }

    /// Keeps the rings within two corners.
    pub fn watching(self, corners: &[u32]) -> Result<Self, SensorError> {
        let are_corners = corners.len() == 4 && corners[0] <= corners[2] && corners[1] <= corners[3];
        in_range("area", are_corners, "X0,Y0,X1,Y1, the lowest corner first")?;
        let first = self.site_at("area", [corners[0], corners[1]].map(f64::from))?;
        let last = self.site_at("area", [corners[2], corners[3]].map(f64::from))?;
        Ok(Self { watched: Area { first, last }, ..self })
    }

    pub(crate) fn target(&self) -> Target {
        self.target
    }

    /// An FPGA's sites are named by their middles, and an ASIC's squares start at 0.
    pub(crate) fn middle(&self, site: Site) -> Point {
        let pitch = self.target.pitch();
        [site.x, site.y].map(|index| f64::from(index * pitch + pitch / 2))
    }

    fn corners(&self, area: Area) -> [Point; 2] {
        let half = f64::from(self.target.pitch()) / 2.0;
        [self.middle(area.first).map(|it| it - half), self.middle(area.last).map(|it| it + half)]
    }

    /// The outer corners of the part that the rings watch.
    pub fn bounds(&self) -> [Point; 2] {
        self.corners(self.watched)
    }

    pub(crate) fn whole_bounds(&self) -> [Point; 2] {
        self.corners(self.sites)
    }

    fn nearest_site(&self, point: Point) -> Site {
        let Area { first, last } = self.sites;
        let pitch = self.target.pitch();
        let [x, y] = point.map(|it| ((it - f64::from(pitch / 2)) / f64::from(pitch)).round() as u32);
        Site { x: x.clamp(first.x, last.x), y: y.clamp(first.y, last.y) }
    }

    /// Refuses a point that the user gave for this option, if it is off the die.
    pub(crate) fn site_at(&self, option: &'static str, point: Point) -> Result<Site, SensorError> {
        let [low, high] = self.whole_bounds();
        // An ASIC's last square can end short of its edge.
        let margin = f64::from(self.target.pitch() - 1);
        if (0..2).all(|axis| (low[axis]..=high[axis] + margin).contains(&point[axis])) {
            return Ok(self.nearest_site(point));
        }
        let die = [low[0].ceil(), low[1].ceil(), high[0], high[1]].map(|edge| edge as u32);
        Err(SensorError::OffTheDie { option: Setting(option), die })
    }

    pub(crate) fn watches(&self, point: Point) -> bool {
        let [low, high] = self.bounds();
        (0..2).all(|axis| (low[axis]..=high[axis]).contains(&point[axis]))
    }

    fn has_logic(&self, site: Site) -> bool {
        self.sites.holds(site) && !self.holes.iter().any(|hole| hole.holds(site))
    }

    /// Evenly spread places of the watched logic.
    pub(crate) fn sample(&self) -> Vec<Point> {
        const MOST_ON_A_SIDE: usize = 64;
        let Area { first, last } = self.watched;
        let along = |first: u32, last: u32| {
            let step = (last - first) as usize / MOST_ON_A_SIDE + 1;
            (first + step as u32 / 2..=last).step_by(step)
        };
        let sites = along(first.y, last.y).cartesian_product(along(first.x, last.x)).map(|(y, x)| Site { x, y });
        sites.filter(|&site| self.has_logic(site)).map(|site| self.middle(site)).collect()
    }
}

/// Hands out each site once.
pub(crate) struct FreeSites<'a> {
    die: &'a Die,
    taken: HashSet<Site>,
}

impl<'a> FreeSites<'a> {
    pub fn new(die: &'a Die) -> Self {
        Self { die, taken: HashSet::new() }
    }

    /// The free column of watched sites whose middle is near the point, lowest first.
    pub fn column_near(&mut self, point: Point, height: u32) -> Option<Vec<Site>> {
        self.take(self.die.watched, point, height)
    }

    pub fn site_near(&mut self, point: Point) -> Option<Site> {
        Some(self.take(self.die.sites, point, 1)?[0])
    }

    fn take(&mut self, area: Area, point: Point, height: u32) -> Option<Vec<Site>> {
        let die = self.die;
        let wanted = [point[0], point[1] - f64::from((height - 1) * die.target.pitch()) / 2.0];
        let start = die.nearest_site(wanted);
        let column = |foot: Site| (foot.y..foot.y + height).map(move |y| Site { y, ..foot });
        let is_free = |site: Site| area.holds(site) && die.has_logic(site) && !self.taken.contains(&site);
        let offset = |site: &Site| distance(die.middle(*site), wanted);
        let foot = (0..=die.sites.last.x.max(die.sites.last.y)).find_map(|radius| {
            let free = square_around(start, radius).filter(|&foot| column(foot).all(is_free));
            free.min_by(|a, b| offset(a).total_cmp(&offset(b)))
        })?;
        self.taken.extend(column(foot));
        Some(column(foot).collect())
    }
}

/// The sites on the edge of a square.
fn square_around(middle: Site, radius: u32) -> impl Iterator<Item = Site> {
    let radius = radius as i32;
    let steps = (-radius..=radius)
        .flat_map(move |along| [[along, -radius], [along, radius], [-radius, along], [radius, along]]);
    steps.filter_map(move |[across, up]| {
        Some(Site { x: middle.x.checked_add_signed(across)?, y: middle.y.checked_add_signed(up)? })
    })
}
