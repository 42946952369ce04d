//! What a reader skipped or assumed.

use std::ops::Deref;
use std::path::Path;
use std::sync::OnceLock;

use indexmap::IndexMap;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

/// Rows, columns, lines and segments count as their files do.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "code", rename_all = "kebab-case")]
pub enum NoteKind {
    TitleSkipped {
        first_line: u32,
    },
    SummaryRowsLeftOut {
        first: String,
    },
    WorksheetChosen {
        name: String,
    },
    FilesLeftOut {
        first: Vec<String>,
        count: usize,
    },
    /// A manifest, or a file of ring positions, lay in a folder of readings.
    ListingLeftOut,
    RowsAreRepeats,
    ColumnsNotRings {
        columns: Vec<String>,
    },
    /// By their values they are no measurements.
    ColumnsUnlikeOthers {
        columns: Vec<String>,
    },
    OtherBinsFailed,
    LogNotClosed,
    PeriodsInverted,
    InfectedRowsLeftOut {
        rows: usize,
    },
    ColumnsNotSamples {
        columns: Vec<String>,
    },
    FirstRowIsTime,
    CodeColumnLeftOut {
        column: usize,
    },
    UnevenSampling,
    UnknownTimeUnit {
        unit: String,
    },
    FewerSamplesThanDeclared {
        declared: u64,
        samples: usize,
    },
    MoreBytesThanDeclared {
        declared: u64,
        bytes: u64,
    },
    ChannelChosen {
        chosen: String,
        others: Vec<String>,
    },
    ArrayLeftOut {
        name: String,
    },
    SegmentDisabled {
        segment: u64,
    },
    OnlyTracesRead,
    StimulusLeftOut {
        name: String,
    },
    MagnitudeRead,
    OverRange,
    EnvelopeMode,
    SecondArrayLeftOut,
    SummaryFrameLeftOut,
    UnknownHeaderTag {
        tag: u8,
    },
    RecordsCut {
        samples: usize,
    },
    TracesLeftOver {
        traces: usize,
    },
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Note {
    #[serde(flatten)]
    pub kind: NoteKind,
    /// The first file or folder that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// How many others it is about too.
    pub more_files: usize,
}

impl NoteKind {
    pub fn about(self, file: &Path) -> Note {
        Note { kind: self, file: Some(file.display().to_string()), more_files: 0 }
    }
}

impl From<NoteKind> for Note {
    fn from(kind: NoteKind) -> Self {
        Self { kind, file: None, more_files: 0 }
    }
}

/// A reader's notes. They dereference to their words, which are made when first asked for. As a flattened field they
/// are stored in `notes` and `note_details`.
#[derive(Clone, Debug, Default)]
pub struct Notes {
    details: Vec<Note>,
    worded: OnceLock<Vec<String>>,
}

impl Notes {
    /// Each kind of note once, however many files it applies to.
    pub fn merged(notes: impl IntoIterator<Item = Note>) -> Self {
        let mut by_kind = IndexMap::<NoteKind, Note>::new();
        for note in notes {
            by_kind.entry(note.kind.clone()).and_modify(|first| first.more_files += 1).or_insert(note);
        }
        by_kind.into_values().collect::<Vec<_>>().into()
    }

    pub fn details(&self) -> &[Note] {
        &self.details
    }

    pub fn push(&mut self, note: impl Into<Note>) {
        self.details.push(note.into());
        self.worded.take();
    }
}

impl From<Vec<Note>> for Notes {
    fn from(details: Vec<Note>) -> Self {
        Self { details, worded: OnceLock::new() }
    }
}

impl<N: Into<Note>> Extend<N> for Notes {
    fn extend<I: IntoIterator<Item = N>>(&mut self, notes: I) {
        notes.into_iter().for_each(|note| self.push(note));
    }
}

impl IntoIterator for Notes {
    type Item = Note;
    type IntoIter = std::vec::IntoIter<Note>;

    fn into_iter(self) -> Self::IntoIter {
        self.details.into_iter()
    }
}

impl Deref for Notes {
    type Target = [String];

    fn deref(&self) -> &[String] {
        self.worded.get_or_init(|| self.details.iter().map(Note::to_string).collect())
    }
}

impl Serialize for Notes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let worded: Vec<String> = self.details.iter().map(Note::to_string).collect();
        let mut fields = serializer.serialize_struct("Notes", 2)?;
        fields.serialize_field("notes", &worded)?;
        fields.serialize_field("note_details", &self.details)?;
        fields.end()
    }
}
