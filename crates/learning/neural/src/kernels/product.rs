//! The one product kernel behind a convolution and both its gradients.
//!
//! It reads windows where they lie, with no copying or packing, which at these sizes costs a general
//! matrix library as much as the arithmetic. Each sum has one order, whatever the threads or vector width.

use pulp::{Simd, WithSimd};

use super::matrix::{LINE, Matrix};
use super::threads::share_out;

/// Rows of output in a task: a multiple of every tile's height.
const TASK_ROWS: usize = 24;

/// The products that add up to one block of the output: where in the two factors the first one
/// starts, and how many there are.
#[derive(Clone, Copy)]
pub struct Terms {
    pub left: usize,
    pub right: usize,
    pub count: usize,
}

/// Fills each block of `block_rows` rows with a sum of products of parts of `left` and `right`.
pub struct Product<'a> {
    pub left: &'a Matrix,
    /// Whether an output row takes a column of `left`, rather than a row.
    pub transposed: bool,
    pub right: &'a Matrix,
    /// The rows of `right` in one product.
    pub depth: usize,
    pub block_rows: usize,
    pub terms: &'a (dyn Fn(usize) -> Terms + Sync),
    /// How far the two factors move from one product to the next.
    pub advance: (isize, isize),
    /// What each row of a block starts from.
    pub bias: Option<&'a [f32]>,
}

impl Product<'_> {
    pub fn compute(&self, rows: usize, columns: usize) -> Matrix {
        let mut output = Matrix::scratch(rows, columns);
        let stride = output.stride;
        let unit = if self.block_rows < rows { self.block_rows } else { TASK_ROWS };
        let cost = (self.depth * (self.terms)(0).count).div_ceil(LINE);
        share_out(output.values_mut(), unit * stride, cost, |start, output| {
            pulp::Arch::new().dispatch(Task { product: self, first: start / stride, output, columns, stride });
        });
        output
    }
}

struct Task<'a> {
    product: &'a Product<'a>,
    first: usize,
    output: &'a mut [f32],
    columns: usize,
    stride: usize,
}

impl WithSimd for Task<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        if S::REGISTER_COUNT >= 32 { self.run::<S, 8>(simd) } else { self.run::<S, 6>(simd) }
    }
}

impl Task<'_> {
    #[inline(always)]
    fn run<S: Simd, const HEIGHT: usize>(self, simd: S) {
        let Self { product, first, output, columns, stride } = self;
        for (index, output) in output.chunks_mut(product.block_rows * stride).enumerate() {
            let terms = (product.terms)(first / product.block_rows + index);
            for column in (0..columns).step_by(2 * S::F32_LANES) {
                for (strip, output) in output.chunks_mut(HEIGHT * stride).enumerate() {
                    let tile =
                        Tile { product, terms, row: first % product.block_rows + strip * HEIGHT, column, stride };
                    if columns - column > S::F32_LANES {
                        tile.fill::<S, HEIGHT, 2>(simd, output);
                    } else {
                        tile.fill::<S, HEIGHT, 1>(simd, output);
                    }
                }
            }
        }
    }
}

/// A part of a block small enough to be summed in registers.
struct Tile<'a> {
    product: &'a Product<'a>,
    terms: Terms,
    row: usize,
    column: usize,
    stride: usize,
}

impl Tile<'_> {
    #[inline(always)]
    fn fill<S: Simd, const HEIGHT: usize, const WIDTH: usize>(&self, simd: S, output: &mut [f32]) {
        let Product { left, right, depth, advance, bias, .. } = *self.product;
        // A short tile computes its last row several times over, and stores it once.
        let last = output.len() / self.stride - 1;
        let width = WIDTH * S::F32_LANES;
        let mut sums = [[simd.splat_f32s(0.0); WIDTH]; HEIGHT];
        if let Some(bias) = bias {
            for row in 0..HEIGHT {
                sums[row] = [simd.splat_f32s(bias[self.row + row.min(last)]); WIDTH];
            }
        }
        let mut left_at = self.terms.left;
        let mut right_at = self.terms.right + self.column;
        for _ in 0..self.terms.count {
            let lefts = &left.readable()[left_at..];
            let rights = &right.readable()[right_at..];
            macro_rules! add_products {
                ($inner:expr, |$row:ident| $factor:expr) => {
                    let vectors = S::as_simd_f32s(&rights[$inner * right.stride..][..width]).0;
                    for $row in 0..HEIGHT {
                        let factor = simd.splat_f32s($factor);
                        for vector in 0..WIDTH {
                            sums[$row][vector] = simd.mul_add_e_f32s(factor, vectors[vector], sums[$row][vector]);
                        }
                    }
                };
            }
            if self.product.transposed {
                for inner in 0..depth {
                    let factors = &lefts[inner * left.stride + self.row..][..HEIGHT];
                    add_products!(inner, |row| factors[row]);
                }
            } else {
                let mut factors = [&lefts[..depth]; HEIGHT];
                for row in 0..HEIGHT {
                    factors[row] = &lefts[(self.row + row.min(last)) * left.stride..][..depth];
                }
                for inner in 0..depth {
                    add_products!(inner, |row| factors[row][inner]);
                }
            }
            left_at = left_at.wrapping_add_signed(advance.0);
            right_at = right_at.wrapping_add_signed(advance.1);
        }
        for row in 0..HEIGHT {
            if row <= last {
                S::as_mut_simd_f32s(&mut output[row * self.stride + self.column..][..width])
                    .0
                    .copy_from_slice(&sums[row]);
            }
        }
    }
}
