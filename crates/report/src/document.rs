use crate::{Chart, DataTable, HeatMap, Listing, Schematic, Waveform};

/// What a headline, a cell or a plotted series stands for; it sets the colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    Good,
    Bad,
    Unsure,
    Neutral,
}

impl Tone {
    pub(crate) fn class(self) -> &'static str {
        match self {
            Self::Good => "good",
            Self::Bad => "bad",
            Self::Unsure => "unsure",
            Self::Neutral => "neutral",
        }
    }
}

/// A picture, drawn only if a page is asked for.
#[derive(Clone, Debug)]
pub enum Figure {
    Chart(Chart),
    HeatMap(HeatMap),
    Schematic(Schematic),
    Listing(Listing),
    Waveform(Waveform),
}

impl From<Chart> for Figure {
    fn from(chart: Chart) -> Self {
        Self::Chart(chart)
    }
}

impl From<HeatMap> for Figure {
    fn from(map: HeatMap) -> Self {
        Self::HeatMap(map)
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Block {
    Headline(Tone, String),
    Heading(String),
    Paragraph(String),
    Warnings(Vec<String>),
    Facts(Vec<(String, String)>),
    Table(DataTable),
    /// Figures that follow each other stand side by side.
    Figures(Vec<(String, Figure)>),
    PageOnly(Vec<Block>),
}

/// A result laid out for people. Every string is plain text, and is escaped where it is drawn.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
}

impl Document {
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    fn with(mut self, block: Block) -> Self {
        self.blocks.push(block);
        self
    }

    /// The verdict or main result, which comes first.
    pub fn headline(self, tone: Tone, text: impl Into<String>) -> Self {
        self.with(Block::Headline(tone, text.into()))
    }

    pub fn heading(self, text: impl Into<String>) -> Self {
        self.with(Block::Heading(text.into()))
    }

    pub fn paragraph(self, text: impl Into<String>) -> Self {
        self.with(Block::Paragraph(text.into()))
    }

    pub fn warnings(self, warnings: &[String]) -> Self {
        if warnings.is_empty() { self } else { self.with(Block::Warnings(warnings.to_vec())) }
    }

    pub fn facts(self, facts: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        self.with(Block::Facts(facts.into_iter().map(|(name, value)| (name.into(), value.into())).collect()))
    }

    pub fn table(self, table: DataTable) -> Self {
        self.with(Block::Table(table))
    }

    /// Shown on the page, and left out of the text.
    pub fn figure(mut self, caption: impl Into<String>, figure: impl Into<Figure>) -> Self {
        let entry = (caption.into(), figure.into());
        match self.blocks.last_mut() {
            Some(Block::Figures(row)) => row.push(entry),
            _ => self.blocks.push(Block::Figures(vec![entry])),
        }
        self
    }

    /// Adds blocks that the text leaves out, such as the headings of figures.
    pub fn page_only(self, fill: impl FnOnce(Self) -> Self) -> Self {
        self.with(Block::PageOnly(fill(Self::default()).blocks))
    }
}
