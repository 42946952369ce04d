//! A document as one page that works offline.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::document::Block;
use crate::{Cell, DataTable, Document, Figure};

impl Document {
    pub fn to_html(&self) -> String {
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    h1 { (self.title) }
                    (blocks(&self.blocks))
                    footer { "laocoon " (env!("CARGO_PKG_VERSION")) }
                }
            }
        };
        page.into_string()
    }
}

fn blocks(list: &[Block]) -> Markup {
    html! {
        @for block in list {
            @match block {
                Block::Headline(tone, text) => p.headline.(tone.class()) { (text) },
                Block::Heading(text) => h2 { (text) },
                Block::Paragraph(text) => p { (text) },
                Block::Warnings(warnings) => ul.warnings { @for warning in warnings { li { (warning) } } },
                Block::Facts(facts) => dl { @for (name, value) in facts { dt { (name) } dd { (value) } } },
                Block::Table(data) => (table(data)),
                Block::Figures(figures) => div.figures { @for (caption, picture) in figures { (figure(caption, picture)) } },
                Block::PageOnly(inner) => (blocks(inner)),
            }
        }
    }
}

fn figure(caption: &str, figure: &Figure) -> Markup {
    html! {
        figure {
            @match figure {
                Figure::Chart(chart) => (chart.draw()),
                Figure::HeatMap(map) => (map.draw()),
                Figure::Schematic(schematic) => (schematic.draw()),
                Figure::Listing(listing) => (listing.draw()),
                Figure::Waveform(waveform) => (waveform.draw()),
            }
            figcaption { (caption) }
        }
    }
}

fn table(data: &DataTable) -> Markup {
    html! {
        div.scroll {
            table {
                thead { tr { @for (column, name) in data.header.iter().enumerate() { th.number[data.is_numeric(column)] { (name) } } } }
                tbody {
                    @for row in &data.rows {
                        tr {
                            @for cell in row {
                                @match cell {
                                    Cell::Text(text) => td { (text) },
                                    Cell::Toned(tone, text) => td { span.tag.(tone.class()) { (text) } },
                                    Cell::Number(..) => td.number { (cell.shown()) },
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
