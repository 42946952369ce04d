//! HDF5, in any layout of groups: ASCAD's and ETS's are two. MATLAB 7.3 is HDF5 with its axes reversed.

mod element;
mod storage;

use std::collections::{HashSet, VecDeque};
use std::path::Path;
use std::sync::{Arc, Mutex};

use hdf5_reader::group::Group;
use hdf5_reader::messages::HdfMessage;
use hdf5_reader::messages::link::LinkTarget;
use hdf5_reader::{Attribute, Dataset, Datatype, ExternalLinkResolver, Hdf5File, OpenOptions};
use itertools::Itertools;

use super::arrays::{self, Archive, Array, Content, rows_of_text};
use super::chunked::{Chunked, Encoding, row_major};
use super::contents::{Cause, Contents, Input, past_limit};
use crate::storage::{Layout, Stored};
use crate::{TraceInfo, TraceSource};
use element::{Element, significant_bits};
use storage::Storage;

pub(super) const SIGNATURE: &[u8] = b"\x89HDF\r\n\x1a\n";
const MAX_OBJECTS: usize = 100_000;
const MATLAB_NUMBERS: [&str; 11] =
    ["double", "single", "logical", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64"];

/// A dataset, or a field of its records.
struct Member {
    dataset: Arc<Dataset>,
    element: Element,
    field_offset: Option<usize>,
}

/// Follows no link to another file, but keeps the names of the files.
#[derive(Default)]
struct LinkedFiles(Mutex<Vec<String>>);

impl ExternalLinkResolver for LinkedFiles {
    fn resolve_external_link(&self, file: &str) -> hdf5_reader::error::Result<Option<Hdf5File>> {
        self.0.lock().expect("nothing panics with it").push(file.to_owned());
        Ok(None)
    }
}

struct File<'a, const MATLAB: bool> {
    path: &'a Path,
    file: Arc<Hdf5File>,
    arrays: Vec<Array>,
    /// `None` for what is no dataset.
    members: Vec<Option<Member>>,
}

pub(super) fn read(input: &Input) -> Result<Contents, Cause> {
    arrays::read(&File::<false>::list(input.path)?, input)
}

pub(super) fn read_matlab(input: &Input) -> Result<Contents, Cause> {
    arrays::read(&File::<true>::list(input.path)?, input)
}

fn as_text(attribute: &Attribute) -> Option<String> {
    if attribute.num_elements().ok()? != 1 {
        return None;
    }
    attribute.read_string().or_else(|_| attribute.read_as_f64().map(|number| number.to_string())).ok()
}

impl<'a, const MATLAB: bool> File<'a, MATLAB> {
    fn list(path: &'a Path) -> Result<Self, Cause> {
        let linked = Arc::new(LinkedFiles::default());
        let options = OpenOptions::default()
            .with_external_link_resolver(linked.clone())
            .with_filter_registry(storage::filters())
            .with_chunk_cache_bytes(0)
            .with_max_read_bytes(2 << 30);
        let file =
            Hdf5File::open_with_options(path, options).map_err(|error| format!("not a whole HDF5 file: {error}"))?;
        let mut groups = VecDeque::from([(String::new(), file.root_group()?)]);
        let mut found = Self { path, file: Arc::new(file), arrays: Vec::new(), members: Vec::new() };
        let mut seen = HashSet::new();
        while let Some((prefix, group)) = groups.pop_front() {
            // Links can form cycles.
            if !seen.insert(group.address()) {
                continue;
            }
            let (children, datasets) = group.members()?;
            let linked_files = std::mem::take(&mut *linked.0.lock().expect("nothing panics with it"));
            found.add_links(&prefix, &group, linked_files)?;
            // MATLAB keeps the contents of cells and objects in `#refs#` and `#subsystem#`.
            for child in children.into_iter().filter(|child| !child.name().starts_with('#')) {
                let name = format!("{prefix}{}", child.name());
                if MATLAB && child.attribute("MATLAB_sparse").is_ok() {
                    found.add_unread(name, "a sparse matrix");
                } else {
                    groups.push_back((name + "/", child));
                }
            }
            datasets.into_iter().for_each(|dataset| found.add(&prefix, Arc::new(dataset)));
            if seen.len() + found.arrays.len() > MAX_OBJECTS {
                return Err(past_limit(format!(
                    "the file holds more than the limit of {MAX_OBJECTS} groups and datasets"
                )));
            }
        }
        Ok(found)
    }

    fn add_unread(&mut self, name: String, what: &str) {
        self.arrays.push(Array { name, shape: Vec::new(), content: Content::other(what, None) });
        self.members.push(None);
    }

    /// Only a small group has the names of its links in its header. Those of a large one go by their files' names.
    fn add_links(&mut self, prefix: &str, group: &Group, files: Vec<String>) -> Result<(), Cause> {
        let header = self.file.get_or_parse_header(group.address())?;
        for file in files.into_iter().unique() {
            let leads_there =
                |target: &LinkTarget| matches!(target, LinkTarget::External { filename, .. } if *filename == file);
            let links = header.messages.iter().filter_map(|message| match message {
                HdfMessage::Link(link) if leads_there(&link.target) => Some(&link.name),
                _ => None,
            });
            for name in links.pad_using(1, |_| &file) {
                self.add_unread(format!("{prefix}{name}"), &format!("a link to the file {file}"));
            }
        }
        Ok(())
    }

    fn add(&mut self, prefix: &str, dataset: Arc<Dataset>) {
        let name = format!("{prefix}{}", dataset.name());
        let element = Element::of(dataset.dtype());
        if let Datatype::Compound { fields, .. } = dataset.dtype()
            && !matches!(element.content, Content::Complex(_))
        {
            for field in fields {
                let element = Element::of(&field.datatype);
                let member =
                    Member { dataset: dataset.clone(), element, field_offset: Some(field.byte_offset as usize) };
                self.add_member(format!("{name}/{}", field.name), member);
            }
        } else {
            self.add_member(name, Member { dataset, element, field_offset: None });
        }
    }

    fn add_member(&mut self, name: String, member: Member) {
        let shape = [member.dataset.shape(), &member.element.shape].concat();
        let mut array = Array { name, shape, content: member.element.content.clone() };
        if MATLAB {
            array.shape.reverse();
            match member.dataset.attribute("MATLAB_class").and_then(|class| class.read_string()).as_deref() {
                // An empty array stores its shape in place of elements.
                _ if member.dataset.attribute("MATLAB_empty").is_ok() => array.shape = vec![0],
                // Each row of a character array is one string.
                Ok("char") => {
                    array.shape.truncate(1);
                    array.content = Content::Text;
                }
                Ok(class) if !MATLAB_NUMBERS.contains(&class) => {
                    array.content = Content::other(&format!("a MATLAB {class}"), None);
                }
                _ => {}
            }
        }
        self.arrays.push(array);
        self.members.push(Some(member));
    }

    fn member(&self, array: usize) -> Result<&Member, Cause> {
        self.members[array].as_ref().ok_or_else(|| "this is no dataset".into())
    }
}

impl<const MATLAB: bool> Archive for File<'_, MATLAB> {
    const FORMAT: &'static str = if MATLAB { "MATLAB 7.3" } else { "HDF5" };

    fn arrays(&self) -> &[Array] {
        &self.arrays
    }

    fn open(&self, array: usize, info: TraceInfo, time_first: bool) -> Result<Arc<dyn TraceSource>, Cause> {
        let Member { dataset, element, field_offset } = self.member(array)?;
        let columns = time_first != MATLAB;
        let storage = Storage::of(&self.file, dataset)?;
        let encoding = Encoding {
            offset: field_offset.unwrap_or(0),
            big_endian: element.big_endian,
            bits: significant_bits(&dataset.raw_datatype()?)?,
            complex: self.arrays[array].is_complex(),
            fill: dataset.fill_value().and_then(|fill| fill.value.clone()).unwrap_or_default(),
        };
        let is_plain = field_offset.is_none() && encoding.bits.is_none() && !encoding.complex;
        if is_plain && let Some(offset) = storage.contiguous_offset() {
            let layout = Layout::of_column_major(&info, !columns);
            return Ok(Arc::new(Stored {
                layout,
                big_endian: element.big_endian,
                ..Stored::new(info, self.path, offset)
            }));
        }
        let (store, mut axes) = storage.into_chunks()?;
        let number_bytes = info.sample_type.bytes() as u64 * (1 + u64::from(encoding.complex));
        axes.extend(row_major(&element.shape, &element.shape, number_bytes)?.0);
        Ok(Chunked::open(info, self.path, store, axes, columns, encoding))
    }

    fn strings(&self, array: usize) -> Result<Option<Vec<String>>, Cause> {
        let dataset = &self.member(array)?.dataset;
        if let Datatype::String { size: hdf5_reader::StringSize::Fixed(each), .. } = *dataset.dtype() {
            self.arrays[array].text_bytes(each.into())?;
        }
        if !MATLAB {
            return Ok(dataset.read_strings().ok());
        }
        let rows = self.arrays[array].len() as usize;
        Ok(dataset.read_array::<u16>().ok().map(|letters| rows_of_text(&letters.into_iter().collect_vec(), rows)))
    }

    fn attributes(&self, array: usize) -> Vec<(String, String)> {
        let own = self.member(array).map(|member| member.dataset.attributes()).unwrap_or_default();
        let groups = self.arrays[array].groups().filter_map(|name| match name {
            "" => self.file.root_group().ok(),
            name => self.file.group(name).ok(),
        });
        let inherited = groups.flat_map(|group| group.attributes().unwrap_or_default());
        own.into_iter()
            .chain(inherited)
            .filter_map(|attribute| Some((attribute.name.clone(), as_text(&attribute)?)))
            .collect()
    }
}
