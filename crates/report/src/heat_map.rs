//! Values at places on a plane: a die, or a confusion matrix.

use itertools::Itertools;
use maud::{Markup, html};

use crate::significant;

#[derive(Clone, Debug, serde::Serialize)]
pub struct Tile {
    /// `[x, y]`, with y growing downwards.
    pub position: [f64; 2],
    /// NaN is drawn grey.
    pub value: f64,
    /// Shown on hover, and inside the tile where it fits.
    pub name: String,
    pub marked: bool,
}

#[derive(Clone, Copy, Debug, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Palette {
    /// Red above zero, blue below.
    Diverging,
    /// White at zero, blue above.
    Sequential,
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct HeatMap {
    pub tiles: Vec<Tile>,
    pub palette: Palette,
    /// Follows each value, as in `%`.
    pub unit: String,
}

const LONGEST_SIDE: f64 = 320.0;
const LARGEST_TILE: f64 = 56.0;
const SCALE_WIDTH: f64 = 200.0;

impl HeatMap {
    pub(crate) fn draw(&self) -> Markup {
        let along = |axis: usize| self.tiles.iter().map(move |tile| tile.position[axis]);
        let [(left, right), (top, bottom)] = [0, 1].map(|axis| along(axis).minmax().into_option().unwrap_or_default());
        let pitch = laocoon_tables::spacing(&self.tiles.iter().map(|tile| tile.position).collect_vec());
        let zoom = (LONGEST_SIDE / ((right - left).max(bottom - top) + pitch)).min(LARGEST_TILE / pitch);
        let side = (pitch * zoom).max(4.0);
        let width = (right - left) * zoom + side;
        let height = (bottom - top) * zoom + side;
        let limit = self.tiles.iter().map(|tile| tile.value.abs()).fold(f64::MIN_POSITIVE, f64::max);
        let lowest = if matches!(self.palette, Palette::Diverging) { -1.0 } else { 0.0 };
        let names_fit = self.tiles.iter().all(|tile| side > 7.5 * tile.name.chars().count() as f64);
        let shown = |value: f64| format!("{}{}", significant(value, 2), self.unit);
        let corner = |tile: &Tile| [(tile.position[0] - left) * zoom, (tile.position[1] - top) * zoom].map(round);
        let full_width = round(width.max(SCALE_WIDTH) + 4.0);
        let full_height = round(height + 42.0);
        html! {
            svg.heat-map role="img" width=(full_width) height=(full_height) viewBox={ "-2 -2 " (full_width) " " (full_height) } font-size="11" {
                @for tile in self.tiles.iter().sorted_by_key(|tile| tile.marked) {
                    @let [x, y] = corner(tile);
                    rect x=(x) y=(y) width=(round(side)) height=(round(side)) fill=(self.colour(tile.value / limit))
                        stroke=(if tile.marked { "#000" } else { "#fff" }) stroke-width=(if tile.marked { 1.5 } else { 0.3 }) {
                        title { (tile.name) ": " (shown(tile.value)) }
                    }
                    @if names_fit {
                        text x=(round(x + side / 2.0)) y=(round(y + side / 2.0 + 4.0)) text-anchor="middle" pointer-events="none"
                            fill=(if tile.value.abs() > 0.6 * limit { "#fff" } else { "#000" }) { (tile.name) }
                    }
                }
                @for step in 0..40 {
                    rect x=(f64::from(step) * SCALE_WIDTH / 40.0) y=(round(height + 10.0)) width=(SCALE_WIDTH / 40.0) height="10"
                        fill=(self.colour(lowest + (1.0 - lowest) * f64::from(step) / 39.0)) {}
                }
                text y=(round(height + 34.0)) { (shown(lowest * limit)) }
                text x=(SCALE_WIDTH) y=(round(height + 34.0)) text-anchor="end" { (shown(limit)) }
            }
        }
    }

    fn colour(&self, share: f64) -> String {
        match self.palette {
            _ if share.is_nan() => "#999".to_owned(),
            Palette::Diverging => format!("#{:x}", colorous::RED_BLUE.eval_continuous(0.5 - 0.45 * share)),
            Palette::Sequential => format!("#{:x}", colorous::BLUES.eval_continuous(share)),
        }
    }
}

fn round(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}
