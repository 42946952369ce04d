//! Lines, points and bars on two axes.

use itertools::Itertools;
use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

use crate::{Tone, significant};

/// Okabe and Ito's colours, which stay distinct for colour-blind readers, and a few more.
const COLOURS: [u32; 12] = [
    0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x000000, 0x882255, 0x999933, 0x332288, 0x44aa99,
    0x888888,
];

/// In pixels: a chart as wide as the page, and the same on a phone, where shrinking it would leave its text unreadable.
const WIDE: (u32, u32) = (1040, 300);
const PHONE: (u32, u32) = (350, 280);
/// A band is at least this share of a chart's width.
const LEAST_BAND: f64 = 0.005;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
enum Mark {
    Line,
    Dashed,
    Points,
    Bars,
    Bands,
}

/// One named set of points. An empty name keeps it out of the legend.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Series {
    name: String,
    mark: Mark,
    tone: Option<Tone>,
    points: Vec<(f64, f64)>,
}

impl Series {
    fn new(name: impl Into<String>, mark: Mark, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        let points = points.into_iter().filter(|(x, y)| x.is_finite() && y.is_finite()).collect();
        Self { name: name.into(), mark, tone: None, points }
    }

    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Mark::Line, points)
    }

    /// A threshold or a baseline.
    pub fn dashed(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Mark::Dashed, points).toned(Tone::Neutral)
    }

    pub fn points(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Mark::Points, points)
    }

    /// Bars from zero, as wide as the gaps between their `x` allow.
    pub fn bars(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Mark::Bars, points)
    }

    /// Shades each stretch of the x axis, from the bottom to the top and behind all else.
    pub fn bands(name: impl Into<String>, stretches: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Mark::Bands, stretches).toned(Tone::Unsure)
    }

    pub fn toned(self, tone: Tone) -> Self {
        Self { tone: Some(tone), ..self }
    }

    fn colour(&self, place: usize) -> u32 {
        match self.tone {
            Some(Tone::Good) => 0x0072b2,
            Some(Tone::Bad) => 0xc62f25,
            Some(Tone::Unsure) => 0xe69f00,
            Some(Tone::Neutral) => 0x5b6575,
            None => COLOURS[place % COLOURS.len()],
        }
    }
}

#[derive(Clone, Debug, serde::Serialize)]
pub struct Chart {
    x_title: String,
    y_title: String,
    size: (u32, u32),
    series: Vec<Series>,
    y_range: Option<(f64, f64)>,
    #[serde(skip)]
    y_label: fn(f64) -> String,
    tags: Vec<(String, (f64, f64))>,
}

impl Chart {
    pub fn new(x_title: impl Into<String>, y_title: impl Into<String>) -> Self {
        let x_title = x_title.into();
        let y_title = y_title.into();
        Self { x_title, y_title, size: (500, 340), series: Vec::new(), y_range: None, y_label: tick, tags: Vec::new() }
    }

    /// As wide as the page, where the default fits two side by side.
    pub fn wide(self) -> Self {
        Self { size: WIDE, ..self }
    }

    pub fn with(mut self, series: Series) -> Self {
        self.series.push(series);
        self
    }

    pub fn y_range(self, low: f64, high: f64) -> Self {
        Self { y_range: Some((low, high)), ..self }
    }

    pub fn y_labels(self, y_label: fn(f64) -> String) -> Self {
        Self { y_label, ..self }
    }

    /// Writes a name upwards from a point.
    pub fn tag(mut self, text: impl Into<String>, at: (f64, f64)) -> Self {
        self.tags.push((text.into(), at));
        self
    }

    /// The labels of whole numbers on the vertical axis, if they are not those numbers.
    pub(crate) fn y_ticks(&self) -> Vec<(f64, String)> {
        let Some((low, high)) = self.y_range else { return Vec::new() };
        let step = ((high - low) / 7.0).ceil().max(1.0);
        let places = (0..8).map(|place| low.ceil() + f64::from(place) * step).filter(|&y| y <= high);
        let ticks = places.map(|y| (y, (self.y_label)(y))).collect_vec();
        if ticks.iter().all(|(y, label)| *label == tick(*y)) { Vec::new() } else { ticks }
    }

    /// plotters escapes the text that it draws.
    fn svg(&self, size: (u32, u32)) -> Markup {
        let mut svg = String::new();
        self.plot(SVGBackend::with_string(&mut svg, size).into_drawing_area())
            .expect("drawing into a string cannot fail");
        PreEscaped(svg)
    }

    pub(crate) fn draw(&self) -> Markup {
        let listed =
            self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty() && !series.points.is_empty());
        html! {
            @if self.size == WIDE {
                div.on-desk { (self.svg(WIDE)) }
                div.on-phone { (self.svg(PHONE)) }
            } @else {
                (self.svg(self.size))
            }
            div.legend {
                @for (place, series) in listed {
                    span { i style={ "background:#" (format!("{:06x}", series.colour(place))) } {} (series.name) }
                }
            }
        }
    }

    fn plot(
        &self,
        area: DrawingArea<SVGBackend, plotters::coord::Shift>,
    ) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let is_phone = area.dim_in_pixel() == PHONE;
        let all = || self.series.iter().filter(|series| series.mark != Mark::Bands).flat_map(|series| &series.points);
        let bars = self
            .series
            .iter()
            .filter(|series| series.mark == Mark::Bars)
            .flat_map(|series| &series.points)
            .collect_vec();
        let gaps = bars
            .iter()
            .map(|point| point.0)
            .sorted_by(f64::total_cmp)
            .dedup()
            .tuple_windows()
            .map(|(left, right)| right - left);
        let half_bar = 0.4 * gaps.reduce(f64::min).unwrap_or(1.0);
        let (left, right) =
            padded(all().map(|point| point.0).chain(bars.iter().flat_map(|bar| [bar.0 - half_bar, bar.0 + half_bar])));
        let (low, high) =
            self.y_range.unwrap_or_else(|| padded(all().map(|point| point.1).chain(bars.first().map(|_| 0.0))));
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .x_label_area_size(40)
            .y_label_area_size(70)
            .build_cartesian_2d(left..right, low..high)?;
        let font = ("sans-serif", if is_phone { 14 } else { 15 });
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(230, 233, 238))
            .label_style(font)
            .x_labels(if is_phone { 5 } else { 8 })
            .y_labels(7)
            .x_label_formatter(&|&x| tick(x))
            .y_label_formatter(&|&y| (self.y_label)(y))
            .x_desc(&self.x_title)
            .y_desc(&self.y_title)
            .draw()?;
        for (place, series) in self.series.iter().enumerate().sorted_by_key(|(_, series)| series.mark != Mark::Bands) {
            let [_, red, green, blue] = series.colour(place).to_be_bytes();
            let colour = RGBColor(red, green, blue);
            let points = series.points.iter().copied();
            let stroke = colour.stroke_width(if series.points.len() > 500 { 1 } else { 2 });
            match series.mark {
                // A line through one place would not show.
                Mark::Line if !series.points.iter().map(|point| point.0).all_equal() => {
                    chart.draw_series(LineSeries::new(points, stroke))?
                }
                Mark::Dashed => chart.draw_series(DashedLineSeries::new(points, 6, 4, stroke))?,
                Mark::Points | Mark::Line => {
                    chart.draw_series(points.map(|point| Circle::new(point, 3, colour.mix(0.8).filled())))?
                }
                Mark::Bands => chart.draw_series(points.map(|(start, end)| {
                    let more = (LEAST_BAND * (right - left) - (end - start)).max(0.0) / 2.0;
                    let corners = [((start - more).max(left), low), ((end + more).min(right), high)];
                    Rectangle::new(corners, colour.mix(0.25).filled())
                }))?,
                Mark::Bars => chart.draw_series(points.map(|(x, y)| {
                    Rectangle::new([(x - half_bar, 0.0), (x + half_bar, y)], colour.mix(0.85).filled())
                }))?,
            };
        }
        let upright = font.into_font().transform(FontTransform::Rotate270);
        chart.draw_series(
            self.tags
                .iter()
                .map(|(text, at)| EmptyElement::at(*at) + Text::new(text.clone(), (-5, -6), upright.clone())),
        )?;
        area.present()
    }
}

/// Ticks are round numbers but for floating-point error, which this removes.
fn tick(value: f64) -> String {
    let rounded: f64 = format!("{value:.9e}").parse().expect("a formatted number parses");
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        (rounded + 0.0).to_string()
    } else {
        significant(rounded, 3)
    }
}

fn padded(values: impl Iterator<Item = f64>) -> (f64, f64) {
    let (low, high) = values.minmax().into_option().unwrap_or((0.0, 1.0));
    let margin = if high - low > 1e-12 * high.abs() { 0.03 * (high - low) } else { 0.5 * high.abs().max(1.0) };
    (low - margin, high + margin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_and_empty_or_flat_data_still_draws() {
        let flat = Series::bars("<script>", [(1.0, 2.0), (f64::NAN, 1.0)]);
        let svg = Chart::new("<script>", "y")
            .with(flat)
            .with(Series::line("", []))
            .tag("<script>", (1.0, 2.0))
            .draw()
            .into_string();
        assert_eq!(svg.matches("&lt;script&gt;").count(), 3);
        assert!(!svg.contains("<script>"));
    }
}
