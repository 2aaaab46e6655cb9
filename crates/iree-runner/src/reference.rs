//! The right answers, by plain loops in double precision over row-major arrays.

use itertools::iproduct;

use crate::Mismatch;

/// The product of two square matrices.
pub(crate) fn matmul(a: &[f64], b: &[f64], side: usize) -> Vec<f64> {
    let element = |(row, column)| {
        (0..side)
            .map(|k| a[row * side + k] * b[k * side + column])
            .sum()
    };
    iproduct!(0..side, 0..side).map(element).collect()
}

/// A square image (height, width, channel) under a square filter (height, width, channel, feature),
/// with stride 1 and no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Convolution {
    pub(crate) image: usize,
    pub(crate) filter: usize,
    pub(crate) channels: usize,
    pub(crate) features: usize,
}

impl Convolution {
    pub(crate) fn output_side(self) -> usize {
        self.image - self.filter + 1
    }

    pub(crate) fn apply(self, pixels: &[f64], weights: &[f64]) -> Vec<f64> {
        let Self {
            image,
            filter,
            channels,
            features,
        } = self;
        let element = |(y, x, feature): (usize, usize, usize)| {
            let taps = iproduct!(0..filter, 0..filter, 0..channels);
            let products = taps.map(|(dy, dx, channel)| {
                let pixel = ((y + dy) * image + x + dx) * channels + channel;
                let weight = ((dy * filter + dx) * channels + channel) * features + feature;
                pixels[pixel] * weights[weight]
            });
            products.sum()
        };
        let side = self.output_side();
        iproduct!(0..side, 0..side, 0..features)
            .map(element)
            .collect()
    }
}

pub(crate) fn maxima(a: &[f64], b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a.max(*b)).collect()
}

pub(crate) fn row_sums(values: &[f64], length: usize) -> Vec<f64> {
    values.chunks(length).map(|row| row.iter().sum()).collect()
}

pub(crate) fn softmax(values: &[f64], length: usize) -> Vec<f64> {
    let rows = values.chunks(length).flat_map(|row| {
        let total: f64 = row.iter().map(|value| value.exp()).sum();
        row.iter().map(move |value| value.exp() / total)
    });
    rows.collect()
}

/// `tolerance` is relative. A NaN is never within it.
pub(crate) fn compare(expected: &[f64], found: &[f64], tolerance: f64) -> Option<Mismatch> {
    let is_right = |&at: &usize| (found[at] - expected[at]).abs() <= tolerance * expected[at].abs();
    let mut wrong = (0..expected.len()).filter(|at| !is_right(at));
    let index = wrong.next()?;
    Some(Mismatch {
        wrong: 1 + wrong.count(),
        total: expected.len(),
        index,
        expected: expected[index],
        found: found[index],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_cases_worked_by_hand() {
        let (a, b) = ([1., 2., 3., 4.], [5., 6., 7., 8.]);
        assert_eq!(matmul(&a, &b, 2), [19., 22., 43., 50.]);
        assert_eq!(row_sums(&a, 2), [3., 7.]);
        assert_eq!(maxima(&[-1., 2.], &[1., -3.]), [1., 2.]);
        let shares = softmax(&[0., 3_f64.ln()], 2);
        assert_eq!(compare(&[0.25, 0.75], &shares, 1e-12), None);

        let convolution = Convolution {
            image: 3,
            filter: 2,
            channels: 1,
            features: 1,
        };
        let pixels = [1., 2., 3., 4., 5., 6., 7., 8., 9.];
        assert_eq!(convolution.apply(&pixels, &a), [37., 47., 67., 77.]);
    }

    #[test]
    fn a_nan_is_wrong() {
        let mismatch = compare(&[1., 2., 3.], &[1., f64::NAN, 4.], 0.1).unwrap();
        assert_eq!((mismatch.index, mismatch.wrong), (1, 2));
    }
}
