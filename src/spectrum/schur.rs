//! The complex Schur form of a small real matrix, with its eigenvalues in a chosen order.
//!
//! It is the shifted QR algorithm by plane rotations, in O(n³) (Golub and Van Loan, "Matrix Computations", 2013, section 7.5).

use ndarray::Array2;
use num_complex::Complex64;

/// An eigenvalue is given this many steps. After each ten, the shift is moved to break a cycle.
const MOST_STEPS: usize = 300;

/// The matrix is `vectors` times `triangle` times the inverse of `vectors`, which is unitary.
pub(super) struct SchurForm {
    triangle: Array2<Complex64>,
    pub(super) vectors: Array2<Complex64>,
    /// The size of what was set to 0 below the diagonal without being negligible.
    pub(super) neglected: f64,
}

/// The plane rotation that takes (a, b) to a multiple of (1, 0).
#[derive(Clone, Copy)]
struct Rotation(Complex64, Complex64);

impl Rotation {
    fn clearing(a: Complex64, b: Complex64) -> Self {
        let length = (a.norm_sqr() + b.norm_sqr()).sqrt();
        if length < 1e-150 { Self(Complex64::ONE, Complex64::ZERO) } else { Self(a / length, b / length) }
    }
}

impl SchurForm {
    /// The eigenvalues descend by `key`.
    pub(super) fn new(matrix: Array2<f64>, key: impl Fn(Complex64) -> f64) -> Self {
        let size = matrix.nrows();
        let mut form = Self { triangle: matrix.mapv(Complex64::from), vectors: Array2::eye(size), neglected: 0.0 };
        for column in 0..size {
            for row in (column + 2..size).rev() {
                if form.triangle[[row, column]] != Complex64::ZERO {
                    form.clear(row, column);
                }
            }
        }
        form.triangulate(f64::EPSILON / 4.0 * matrix.iter().fold(0.0, |most, entry| entry.abs().max(most)));
        for next in 1..size {
            for at in (1..=next).rev() {
                if key(form.value(at)) <= key(form.value(at - 1)) {
                    break;
                }
                form.swap(at - 1);
            }
        }
        form
    }

    pub(super) fn len(&self) -> usize {
        self.triangle.nrows()
    }

    pub(super) fn value(&self, index: usize) -> Complex64 {
        self.triangle[[index, index]]
    }

    /// Applies a rotation of the coordinates `first` and `first + 1`, as a similarity.
    fn rotate(&mut self, first: usize, Rotation(c, s): Rotation) {
        for mut column in self.triangle.columns_mut() {
            let (a, b) = (column[first], column[first + 1]);
            (column[first], column[first + 1]) = (c.conj() * a + s.conj() * b, c * b - s * a);
        }
        for mut row in self.triangle.rows_mut().into_iter().chain(self.vectors.rows_mut()) {
            let (a, b) = (row[first], row[first + 1]);
            (row[first], row[first + 1]) = (a * c + b * s, b * c.conj() - a * s.conj());
        }
    }

    /// Clears an entry by rotating its row with the one above.
    fn clear(&mut self, row: usize, column: usize) {
        self.rotate(row - 1, Rotation::clearing(self.triangle[[row - 1, column]], self.triangle[[row, column]]));
        self.triangle[[row, column]] = Complex64::ZERO;
    }

    /// Takes a Hessenberg matrix to a triangle. Entries below `negligible` count as 0.
    fn triangulate(&mut self, negligible: f64) {
        for last in (1..self.len()).rev() {
            for step in 1..=MOST_STEPS {
                let first =
                    (1..=last).rev().find(|&row| self.triangle[[row, row - 1]].norm() <= negligible).unwrap_or(0);
                if first > 0 {
                    self.triangle[[first, first - 1]] = Complex64::ZERO;
                }
                if first == last {
                    break;
                }
                let shifted = self.value(first) - self.shift(last, step);
                self.rotate(first, Rotation::clearing(shifted, self.triangle[[first + 1, first]]));
                (first + 2..=last).for_each(|row| self.clear(row, row - 2));
            }
            self.neglected += std::mem::take(&mut self.triangle[[last, last - 1]]).norm();
        }
    }

    /// Returns Wilkinson's shift: the eigenvalue of the last two rows that is nearer to the last entry.
    fn shift(&self, last: usize, step: usize) -> Complex64 {
        let (corner, below) = (self.value(last), self.triangle[[last, last - 1]]);
        if step.is_multiple_of(10) {
            return corner + Complex64::new(0.6, 0.4) * below.norm();
        }
        let (half, product) = ((self.value(last - 1) - corner) / 2.0, below * self.triangle[[last - 1, last]]);
        let root = (half * half + product).sqrt();
        let larger = if (half + root).norm() >= (half - root).norm() { half + root } else { half - root };
        if larger.norm() < 1e-150 { corner } else { corner - product / larger }
    }

    /// Has an eigenvalue and the next change places.
    fn swap(&mut self, first: usize) {
        let (upper, lower) = (self.value(first), self.value(first + 1));
        self.rotate(first, Rotation::clearing(self.triangle[[first, first + 1]], lower - upper));
        self.triangle[[first + 1, first]] = Complex64::ZERO;
        (self.triangle[[first, first]], self.triangle[[first + 1, first + 1]]) = (lower, upper);
    }

    /// Estimates how far an eigenvalue moves if the matrix is changed by `change`.
    ///
    /// To first order that is the change times the condition number. Eigenvalues that are nearer than the result cannot be told
    /// apart, so their distance is taken to be no less. That gives the root which a Jordan block asks for.
    pub(super) fn error(&self, index: usize, change: f64) -> f64 {
        let mut error = change;
        while error < 1.0 && change * self.condition(index, error) > error {
            error *= 1.5;
        }
        error
    }

    /// Returns the product of the lengths of the right and the left eigenvector, whose own product is 1.
    fn condition(&self, index: usize, least_distance: f64) -> f64 {
        let distance = |other: usize| {
            let distance = self.value(index) - self.value(other);
            if distance.norm() < least_distance { least_distance.into() } else { distance }
        };
        let mut entries = vec![Complex64::ONE; self.len()];
        for row in (0..index).rev() {
            let sum: Complex64 = (row + 1..=index).map(|later| self.triangle[[row, later]] * entries[later]).sum();
            entries[row] = sum / distance(row);
        }
        for column in index + 1..self.len() {
            let sum: Complex64 =
                (index..column).map(|earlier| entries[earlier] * self.triangle[[earlier, column]]).sum();
            entries[column] = sum / distance(column);
        }
        let length = |entries: &[Complex64]| entries.iter().map(Complex64::norm_sqr).sum::<f64>().sqrt();
        Some(length(&entries[..=index]) * length(&entries[index..]))
            .filter(|product| !product.is_nan())
            .unwrap_or(f64::INFINITY)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_roots_of_unity_of_a_cycle() {
        let cycle = Array2::from_shape_fn((7, 7), |(row, column)| f64::from((column + 3) % 7 == row));
        let form = SchurForm::new(cycle.clone(), |value| value.re);
        for index in 0..7usize {
            let expected = (std::f64::consts::TAU * index.div_ceil(2) as f64 / 7.0).cos();
            assert!((form.value(index).re - expected).abs() < 1e-14 && form.error(index, 1e-15) < 1e-14);
        }
        let residual = cycle.mapv(Complex64::from).dot(&form.vectors) - form.vectors.dot(&form.triangle);
        assert!(residual.iter().all(|entry| entry.norm() < 1e-14));
    }

    #[test]
    fn the_error_of_a_jordan_block_is_a_root_of_the_change() {
        let block = ndarray::array![[0.5, 1.0, 0.0], [0.0, 0.5, 1.0], [0.0, 0.0, 0.5]];
        assert!((1e-5..1e-4).contains(&SchurForm::new(block, |value| value.norm()).error(0, 1e-15)));
    }
}
