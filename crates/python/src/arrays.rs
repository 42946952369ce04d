//! NumPy arrays, read where they lie.

use std::ops::Range;
use std::sync::Arc;

use laocoon_tables::ReadError;
use laocoon_traces::{Block, Buffer, Sample, TraceInfo, TraceSource, usual_block};
use ndarray::{Array2, ArrayView2};
use numpy::prelude::*;
use numpy::{Element, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use rayon::prelude::*;

/// A matrix of numbers that can be read as traces, or copied into a table.
pub trait Numbers: TraceSource {
    fn to_matrix(&self) -> Array2<f64>;
}

struct Borrowed<T: 'static> {
    info: TraceInfo,
    /// Valid for as long as `_array` is held, and never handed out for longer than `self`.
    values: &'static [T],
    by_columns: bool,
    _array: Py<PyArray2<T>>,
}

/// Takes an aligned, contiguous matrix of any type that an instrument stores.
pub fn borrow(array: &Bound<PyAny>, sample_period_s: Option<f64>) -> PyResult<Arc<dyn Numbers>> {
    macro_rules! as_one_of {
        ($($type:ty),*) => {$(
            if let Ok(array) = array.cast::<PyArray2<$type>>() {
                return Ok(Arc::new(Borrowed::new(array, sample_period_s)?));
            }
        )*};
    }
    as_one_of!(f64, f32, half::f16, i8, u8, i16, u16, i32, u32, i64, u64);
    Err(PyTypeError::new_err("expected a matrix of real numbers"))
}

impl<T: Sample + Element> Borrowed<T> {
    #[allow(unsafe_code)]
    fn new(array: &Bound<PyArray2<T>>, sample_period_s: Option<f64>) -> PyResult<Self> {
        let readonly = array.try_readonly()?;
        // SAFETY: the memory stays in place while we hold a reference to its array, which NumPy then refuses to resize.
        // As with NumPy's own functions, no other thread may write to an array while it is being read.
        let values = unsafe { &*std::ptr::from_ref(readonly.as_slice()?) };
        let info = TraceInfo::new("memory", array.shape()[0], array.shape()[1], T::TYPE);
        let by_columns = !array.is_c_contiguous();
        Ok(Self { info: TraceInfo { sample_period_s, ..info }, values, by_columns, _array: array.clone().unbind() })
    }

    /// Fills `rows` with whole rows, from row `first` on.
    fn copy_rows<U>(&self, first: usize, rows: &mut [U], convert: impl Fn(T) -> U) {
        let TraceInfo { traces: height, samples: width, .. } = self.info;
        if self.by_columns {
            for (place, column) in self.values.chunks(height).enumerate() {
                rows.chunks_mut(width).zip(&column[first..]).for_each(|(row, &value)| row[place] = convert(value));
            }
        } else {
            rows.iter_mut().zip(&self.values[first * width..]).for_each(|(cell, &value)| *cell = convert(value));
        }
    }
}

impl<T: Sample + Element> TraceSource for Borrowed<T> {
    fn info(&self) -> &TraceInfo {
        &self.info
    }

    fn read<'a>(&'a self, traces: Range<usize>, buffer: &'a mut Buffer) -> Result<Block<'a>, ReadError> {
        let traces = usual_block(&self.info, traces);
        let width = self.info.samples;
        if !self.by_columns {
            return Ok(Block::new(&self.values[traces.start * width..traces.end * width], &self.info));
        }
        let rows = buffer.samples(traces.len() * width);
        self.copy_rows(traces.start, rows, |value| value);
        Ok(Block::new(rows, &self.info))
    }
}

impl<T: Sample + Element> Numbers for Borrowed<T> {
    fn to_matrix(&self) -> Array2<f64> {
        let mut values = vec![0.0; self.values.len()];
        let width = self.info.samples.max(1);
        // Few enough rows to stay in the cache while columns are turned.
        let rows = (32_768 / width).max(16);
        let parts = values.par_chunks_mut(rows * width).enumerate();
        parts.for_each(|(part, values)| self.copy_rows(part * rows, values, T::widen));
        Array2::from_shape_vec((self.info.traces, self.info.samples), values).expect("the array's own shape")
    }
}

/// Of a matrix that is stored row by row.
pub fn view<'a>(array: &'a PyReadonlyArray2<f64>) -> PyResult<ArrayView2<'a, f64>> {
    if !array.is_c_contiguous() {
        return Err(PyTypeError::new_err("expected a matrix in C order"));
    }
    let shape = (array.shape()[0], array.shape()[1]);
    Ok(ArrayView2::from_shape(shape, array.as_slice()?).expect("the array's own shape"))
}

/// Hands the matrix's memory over to NumPy.
pub fn to_numpy(py: Python<'_>, matrix: Array2<f64>) -> PyResult<Bound<'_, PyArray2<f64>>> {
    let shape = [matrix.nrows(), matrix.ncols()];
    let matrix = if matrix.is_standard_layout() { matrix } else { matrix.as_standard_layout().into_owned() };
    let (mut values, start) = matrix.into_raw_vec_and_offset();
    values.drain(..start.unwrap_or(0));
    values.truncate(shape[0] * shape[1]);
    PyArray1::from_vec(py, values).reshape(shape)
}
