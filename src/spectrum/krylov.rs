//! An orthonormal basis of the images of a vector, and the small matrix that acts on it as the large one does.
//!
//! It is extended by Arnoldi's method, and cut back to its best part as Stewart describes ("A Krylov-Schur algorithm for large
//! eigenproblems", 2001). Every sum is taken in a fixed order.

use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView1, s};
use num_complex::Complex64;

use super::round::{CHUNK, Round};
use super::schur::SchurForm;
use crate::error::Result;
use crate::sweep::Buffer;

/// An image that adds less than this share of its length to the basis lies in it.
const BREAKDOWN: f64 = 2e-15;

/// If more than this share of a vector is left after one orthogonalisation, it needs no second.
const KEPT_SHARE: f64 = 0.7;

/// The image of each of the first [`Self::len`] vectors is the combination of all of them that a column of `projection` gives.
pub(super) struct KrylovBasis<'a> {
    round: Round<'a>,
    /// Those past the basis are spare room.
    vectors: Vec<Buffer<f64>>,
    projection: Array2<f64>,
    len: usize,
    /// Whether there is a vector whose image is still to be taken. If not, the basis is closed under the matrix.
    pub(super) is_open: bool,
    /// The size of all that has been left out of `projection`.
    pub(super) neglected: f64,
}

#[derive(Clone, Copy)]
enum AfterSubtracting {
    /// Returns the products of the result with the vectors before it, and then with itself. They are left 0 before this index.
    MeasureFrom(usize),
    /// Multiplies the result.
    Scale(f64),
}

#[inline(always)]
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<8>(), b[..a.len()].as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_groups.iter().zip(b_groups) {
        sums = std::array::from_fn(|lane| sums[lane] + a[lane] * b[lane]);
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

#[inline(always)]
fn add_multiple(sums: &mut [f64], terms: &[f64], factor: f64) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += factor * term);
}

impl<'a> KrylovBasis<'a> {
    /// Makes an empty basis with room for the images of so many vectors.
    pub(super) fn new(round: Round<'a>, most: usize) -> Self {
        let projection = Array2::zeros((most + 1, most));
        Self { round, vectors: Vec::new(), projection, len: 0, is_open: false, neglected: 0.0 }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn is_full(&self) -> bool {
        self.len == self.projection.ncols()
    }

    pub(super) fn clear(&mut self) {
        self.projection.fill(0.0);
        (self.len, self.is_open, self.neglected) = (0, false, 0.0);
    }

    fn reserve(&mut self, vectors: usize) -> Result<()> {
        while self.vectors.len() < vectors {
            self.vectors.push(Buffer::zeroed(self.round.states)?);
        }
        Ok(())
    }

    /// Goes on from what `fill` writes, in place of the open vector. The basis stays closed if that lies in it.
    pub(super) fn start(&mut self, fill: impl FnOnce(&mut [f64])) -> Result<()> {
        self.reserve(self.len + 1)?;
        let mut remainder = self.projection.row_mut(self.len);
        self.neglected += remainder.dot(&remainder).sqrt();
        remainder.fill(0.0);
        fill(&mut self.vectors[self.len]);
        self.is_open = self.orthonormalise(self.len, 1e-8).1;
        Ok(())
    }

    /// Takes the open vector for an eigenvector of this value, and closes the basis.
    pub(super) fn lock(&mut self, value: f64) {
        self.projection[[self.len, self.len]] = value;
        (self.len, self.is_open) = (self.len + 1, false);
    }

    /// Adds the image of the open vector, which `apply` writes. The basis must not be full.
    pub(super) fn extend(&mut self, apply: impl FnOnce(&[f64], &mut [f64]) -> Result<()>) -> Result<()> {
        self.reserve(self.len + 2)?;
        let (known, spare) = self.vectors.split_at_mut(self.len + 1);
        apply(&known[self.len], &mut spare[0])?;
        let (mut column, is_open) = self.orthonormalise(self.len + 1, BREAKDOWN);
        if !is_open {
            self.neglected += column.pop().unwrap_or(0.0);
        }
        self.projection.column_mut(self.len).iter_mut().zip(column).for_each(|(entry, part)| *entry = part);
        (self.len, self.is_open) = (self.len + 1, is_open);
        Ok(())
    }

    /// Takes a combination of the vectors before `index` off that one, and then does what `next` says. Each vector that is
    /// needed is read from main memory once.
    fn subtract(&mut self, index: usize, parts: &[f64], next: AfterSubtracting) -> Vec<f64> {
        let (known, own) = self.vectors.split_at_mut(index);
        let (known, mut chunks) =
            (&*known, own[0].chunks_mut(CHUNK).zip(0..).map(|chunk| (chunk, Vec::new())).collect_vec());
        self.round.threads.for_each_mut(&mut chunks, &|((own, number), products): &mut ((&mut [f64], usize), _)| {
            let others = known.iter().map(|other| &other[*number * CHUNK..]);
            for (other, &part) in others.clone().zip(parts).filter(|&(_, &part)| part != 0.0) {
                add_multiple(own, other, -part);
            }
            match next {
                AfterSubtracting::MeasureFrom(first) => {
                    let measured = others.skip(first).map(|other| dot(own, other));
                    *products = std::iter::repeat_n(0.0, first).chain(measured).chain([dot(own, own)]).collect();
                }
                AfterSubtracting::Scale(scale) => own.iter_mut().for_each(|entry| *entry *= scale),
            }
        });
        let mut sums = vec![0.0; index + 1];
        chunks.iter().for_each(|(_, products)| add_multiple(&mut sums, products, 1.0));
        sums
    }

    /// Makes a vector orthogonal to those before it by classical Gram-Schmidt, repeated if need be, and scales it to length 1.
    /// Returns its parts along those and then its own, and whether that is more than the share `least` of the whole.
    fn orthonormalise(&mut self, index: usize, least: f64) -> (Vec<f64>, bool) {
        // Most of an image lies along the last two vectors, as in Lanczos's method. Taking those off first spares a repeat.
        let mut parts = self.subtract(index, &[], AfterSubtracting::MeasureFrom(index.saturating_sub(2)));
        let whole = parts.pop().expect("the square comes last").sqrt();
        let mut products = self.subtract(index, &parts, AfterSubtracting::MeasureFrom(0));
        loop {
            let (along, square) = (&products[..index], products[index]);
            add_multiple(&mut parts, along, 1.0);
            let length = (square - dot(along, along)).max(0.0).sqrt();
            // A vector that has overflowed counts as lying in the basis, so that the loop ends.
            let is_spent = !(square.sqrt() > least * whole && square.is_finite());
            if is_spent || length > KEPT_SHARE * square.sqrt() {
                self.subtract(index, along, AfterSubtracting::Scale(if is_spent { 0.0 } else { length.recip() }));
                parts.push(length);
                return (parts, !is_spent);
            }
            products = self.subtract(index, along, AfterSubtracting::MeasureFrom(0));
        }
    }

    /// Returns the Schur form of the small matrix, with its eigenvalues descending by `key`.
    pub(super) fn schur(&self, key: impl Fn(Complex64) -> f64) -> SchurForm {
        SchurForm::new(self.projection.slice(s![..self.len, ..self.len]).to_owned(), key)
    }

    /// Returns for each n by how much the images of the first n + 1 Schur vectors lie outside the span of those.
    pub(super) fn residuals(&self, form: &SchurForm) -> Vec<f64> {
        let remainder = self.projection.slice(s![self.len, ..self.len]).mapv(Complex64::from);
        let squares = form.vectors.columns().into_iter().map(|vector| remainder.dot(&vector).norm_sqr());
        let add = |sum: &mut f64, square| {
            *sum += square;
            Some(sum.sqrt())
        };
        squares.scan(0.0, add).collect()
    }

    /// Replaces the first vectors by the combinations in the columns of `mixture`.
    fn mix(&mut self, mixture: &Array2<f64>) {
        let mut chunks: Vec<Vec<&mut [f64]>> = (0..self.round.states.div_ceil(CHUNK)).map(|_| Vec::new()).collect();
        for vector in &mut self.vectors[..self.len] {
            chunks.iter_mut().zip(vector.chunks_mut(CHUNK)).for_each(|(all, chunk)| all.push(chunk));
        }
        self.round.threads.for_each_mut(&mut chunks, &|chunks| {
            let combine = |parts: ArrayView1<f64>| {
                let mut sums = vec![0.0; chunks[0].len()];
                chunks.iter().zip(parts).for_each(|(chunk, &part)| add_multiple(&mut sums, chunk, part));
                sums
            };
            let mixed = mixture.columns().into_iter().map(combine).collect_vec();
            chunks.iter_mut().zip(mixed).for_each(|(chunk, mixed)| chunk.copy_from_slice(&mixed));
        });
    }

    /// Returns the real vector that is nearest to the first Schur vector, with either sign. The basis is lost.
    pub(super) fn take_first(&mut self, form: &SchurForm) -> &[f64] {
        self.mix(&real_basis(form, 1));
        self.clear();
        &self.vectors[0]
    }

    /// Keeps only the span of the first Schur vectors, which must hold the conjugate of each, and the open vector.
    pub(super) fn shrink(&mut self, form: &SchurForm, kept: usize) {
        let mixture = real_basis(form, kept);
        let images = product(&self.projection.slice(s![..=self.len, ..self.len]).to_owned(), &mixture);
        let inner = images.slice(s![..self.len, ..]).to_owned();
        let smaller = product(&mixture.t().to_owned(), &inner);
        let outside = inner - product(&mixture, &smaller);
        self.neglected += outside.iter().fold(0.0, |most, entry| entry.abs().max(most)) + form.neglected;
        self.mix(&mixture);
        self.vectors.swap(kept, self.len);
        self.projection.fill(0.0);
        self.projection.slice_mut(s![..kept, ..kept]).assign(&smaller);
        self.projection.slice_mut(s![kept, ..kept]).assign(&images.row(self.len));
        self.len = kept;
    }
}

/// The library's product of matrices fuses operations on some processors, and this one rounds alike on all.
fn product(a: &Array2<f64>, b: &Array2<f64>) -> Array2<f64> {
    Array2::from_shape_fn((a.nrows(), b.ncols()), |(row, column)| a.row(row).dot(&b.column(column)))
}

/// Returns so many orthonormal real columns from the span of the real and imaginary parts of as many first Schur vectors.
fn real_basis(form: &SchurForm, count: usize) -> Array2<f64> {
    let columns = form.vectors.columns().into_iter().take(count);
    let mut parts: Vec<Array1<f64>> =
        columns.flat_map(|column| [column.mapv(|z| z.re), column.mapv(|z| z.im)]).collect();
    let mut basis = Array2::zeros((form.len(), count));
    for mut column in basis.columns_mut() {
        let longest = parts.iter().map(|part| part.dot(part)).position_max_by(f64::total_cmp).unwrap_or(0);
        let next = parts.swap_remove(longest);
        column.assign(&(&next / next.dot(&next).sqrt()));
        for part in &mut parts {
            for _ in 0..2 {
                let along = part.dot(&column);
                part.scaled_add(-along, &column);
            }
        }
    }
    basis
}
