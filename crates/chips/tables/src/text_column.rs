use indexmap::IndexSet;

/// A column of text, stored as codes into its distinct values. An empty cell is the empty string.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextColumn {
    name: String,
    levels: IndexSet<String>,
    codes: Vec<u32>,
}

impl TextColumn {
    pub fn new<S: AsRef<str>>(name: &str, cells: impl IntoIterator<Item = S>) -> Self {
        let mut column = Self::empty(name);
        cells.into_iter().for_each(|cell| column.push(cell.as_ref()));
        column
    }

    /// A missing number is an empty cell.
    pub(crate) fn of_numbers(name: &str, numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::new(
            name,
            numbers.into_iter().map(|number| if number.is_nan() { String::new() } else { number.to_string() }),
        )
    }

    pub fn empty(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn get(&self, row: usize) -> &str {
        &self.levels[self.codes[row] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        (0..self.codes.len()).map(|row| self.get(row))
    }

    /// The distinct values, in order of first appearance.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = &str> {
        self.levels.iter().map(String::as_str)
    }

    /// For each row, the position of its value in [`levels`](Self::levels).
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// Any kind of space counts as a plain one, and those of no width are dropped: nobody sees the difference.
    pub fn push(&mut self, cell: &str) {
        if cell.is_ascii() {
            return self.push_exactly(cell);
        }
        let visible = cell.replace(['\u{200b}', '\u{2060}', '\u{feff}'], "");
        self.push_exactly(visible.replace(char::is_whitespace, " ").trim());
    }

    fn push_exactly(&mut self, cell: &str) {
        // Repeats of a chip usually follow each other, which saves the hash.
        let previous = self.codes.last().map(|&code| code as usize).filter(|&code| self.levels[code] == cell);
        let known = previous.or_else(|| self.levels.get_index_of(cell));
        let code = known.unwrap_or_else(|| self.levels.insert_full(cell.to_owned()).0);
        self.codes.push(code as u32);
    }

    /// Repeats the last value if `cell` spells it, which saves decoding and trimming the cell.
    pub(crate) fn repeat_if(&mut self, cell: &[u8]) -> bool {
        let last =
            self.codes.last().copied().filter(|&code| self.levels[code as usize].bytes().eq(cell.iter().copied()));
        self.codes.extend(last);
        last.is_some()
    }

    pub(crate) fn append(&mut self, later: &Self) {
        let codes: Vec<u32> =
            later.levels.iter().map(|level| self.levels.insert_full(level.clone()).0 as u32).collect();
        self.codes.extend(later.codes.iter().map(|&code| codes[code as usize]));
    }

    pub(crate) fn constant(name: &str, value: &str, rows: usize) -> Self {
        Self { name: name.to_owned(), levels: IndexSet::from([value.to_owned()]), codes: vec![0; rows] }
    }

    pub(crate) fn renamed(&self, name: &str) -> Self {
        Self { name: name.to_owned(), ..self.clone() }
    }

    pub(crate) fn select(&self, rows: &[usize]) -> Self {
        Self::new(&self.name, rows.iter().map(|&row| self.get(row)))
    }
}
