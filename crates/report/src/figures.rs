//! A document's charts and maps as data, for another library to draw.

use serde::Serialize;

use crate::document::Block;
use crate::{Chart, Document, Figure, HeatMap};

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
enum Picture<'a> {
    Chart {
        #[serde(flatten)]
        chart: &'a Chart,
        y_ticks: Vec<(f64, String)>,
    },
    HeatMap(&'a HeatMap),
}

#[derive(Serialize)]
struct Captioned<'a> {
    /// Of the section that it is in.
    heading: &'a str,
    caption: &'a str,
    #[serde(flatten)]
    picture: Picture<'a>,
}

fn collect<'a>(blocks: &'a [Block], heading: &mut &'a str, figures: &mut Vec<Captioned<'a>>) {
    for block in blocks {
        match block {
            Block::Heading(text) => *heading = text,
            Block::PageOnly(blocks) => collect(blocks, heading, figures),
            Block::Figures(row) => {
                for (caption, figure) in row {
                    let picture = match figure {
                        Figure::Chart(chart) => Picture::Chart { chart, y_ticks: chart.y_ticks() },
                        Figure::HeatMap(map) => Picture::HeatMap(map),
                        _ => continue,
                    };
                    figures.push(Captioned { heading, caption, picture });
                }
            }
            _ => {}
        }
    }
}

impl Document {
    /// In the order of the page.
    pub fn figures(&self) -> impl Serialize {
        let mut figures = Vec::new();
        collect(&self.blocks, &mut self.title.as_str(), &mut figures);
        figures
    }
}
