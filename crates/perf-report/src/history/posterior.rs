//! The probability that a new level starts at each point.
//!
//! The model is what makes a benchmark's figures. The code sets a level, and each commit has some
//! chance of moving it. A run multiplies the level by a little noise, so that logarithms scatter
//! normally. Now and then something else on the machine disturbs a run, which nearly always makes
//! it worse, by anything from a little to a lot.
//!
//! With the levels on a fine grid this is a hidden Markov model, and one pass forward and one back
//! weigh every way of cutting the series.

use std::f64::consts::TAU;

use itertools::{Itertools, izip};
use wide::f64x4;

use crate::direction::Direction;

/// The share of runs that are disturbed for the worse.
const DISTURBED: f64 = 0.03;
/// The share that are far better than their level. Nothing that disturbs a run speeds it up.
const LUCKY: f64 = 1e-9;
/// The median size of a disturbance, as a logarithm.
const DISTURBANCE: f64 = 0.15;
/// Noise has wider tails than the normal law: this share of runs scatter so many times as far.
const WIDE_SHARE: f64 = 0.02;
const WIDE_SCALE: f64 = 2.5;
/// A new level is spread over a span of this size, as a logarithm.
const LEVEL_SPAN: f64 = 0.5;
/// The grid has this many candidate levels for each standard deviation of the noise.
const GRID_DENSITY: f64 = 4.0;
/// A long series is weighed a stretch at a time, with some context either side, to bound the grid.
const STRETCH: usize = 256;
const CONTEXT: usize = 48;

#[derive(Clone, Copy)]
pub(super) struct Model {
    /// The deviation of an undisturbed point.
    pub(super) noise: f64,
    /// The chance that a commit moves the level.
    pub(super) hazard: f64,
    pub(super) direction: Option<Direction>,
}

impl Model {
    pub(super) fn change_probabilities(self, points: &[f64]) -> Vec<f64> {
        let mut probabilities = Vec::with_capacity(points.len());
        for start in (0..points.len()).step_by(STRETCH) {
            let from = start.saturating_sub(CONTEXT);
            let to = points.len().min(start + STRETCH + CONTEXT);
            let with_context = self.weigh(&points[from..to]);
            probabilities.extend(with_context.iter().skip(start - from).take(STRETCH));
        }
        probabilities
    }

    fn weigh(self, points: &[f64]) -> Vec<f64> {
        let spacing = self.noise / GRID_DENSITY;
        let grid = grid(points, spacing);
        let fits = self.fits(points, &grid);
        let fits = || fits.chunks(grid.len());
        let stay = 1.0 - self.hazard;
        let land = self.hazard * (spacing / LEVEL_SPAN.max(20.0 * self.noise));

        // The belief in each level so far, and the inverse of how likely each point was when it came.
        let mut belief = vec![1.0 / grid.len() as f64; grid.len()];
        let mut surprises = Vec::with_capacity(points.len());
        for fit in fits() {
            izip!(&mut belief, fit)
                .for_each(|(belief, fit)| *belief = (stay * *belief + land) * fit);
            let surprise = sum(&belief).recip();
            belief.iter_mut().for_each(|belief| *belief *= surprise);
            surprises.push(surprise);
        }

        // This is the backward message: the likelihood of the later points, given each level.
        let mut future = vec![1.0; grid.len()];
        let mut probabilities = vec![0.0; points.len()];
        for (probability, fit, surprise) in
            izip!(&mut probabilities, fits(), surprises).skip(1).rev()
        {
            izip!(&mut future, fit).for_each(|(future, fit)| *future *= fit * surprise);
            *probability = land * sum(&future);
            future
                .iter_mut()
                .for_each(|future| *future = stay * *future + *probability);
        }
        probabilities
    }

    /// For each point in turn, how likely it is at each level of `grid`.
    fn fits(self, points: &[f64], grid: &[f64]) -> Vec<f64> {
        let mut fits = Vec::with_capacity(points.len() * grid.len());
        for equal in points.chunk_by(|a, b| a == b) {
            let start = fits.len();
            fits.extend(grid.iter().map(|level| self.density(equal[0] - level)));
            (1..equal.len()).for_each(|_| fits.extend_from_within(start..start + grid.len()));
        }
        fits
    }

    /// How likely a point is to lie `rise` above its level.
    fn density(self, rise: f64) -> f64 {
        let normal = |deviation: f64| match rise / deviation {
            far if far.abs() > 8.0 => 0.0,
            z => (-z * z / 2.0).exp() / (deviation * TAU.sqrt()),
        };
        let share = if Direction::worsening(self.direction, rise) > 0.0 {
            DISTURBED
        } else {
            LUCKY
        };
        let disturbed = DISTURBANCE / (DISTURBANCE + rise.abs()).powi(2);
        (1.0 - WIDE_SHARE) * normal(self.noise)
            + WIDE_SHARE * normal(WIDE_SCALE * self.noise)
            + share * disturbed
    }
}

/// Keeps four partial sums, so that the processor can add them in parallel.
fn sum(values: &[f64]) -> f64 {
    let (fours, rest) = values.as_chunks::<4>();
    let strands = fours
        .iter()
        .fold(f64x4::ZERO, |strands, &four| strands + f64x4::from(four));
    strands.reduce_add() + rest.iter().sum::<f64>()
}

/// The multiples of `spacing` that are near some point. No other level can explain anything.
fn grid(points: &[f64], spacing: f64) -> Vec<f64> {
    let nearest = points
        .iter()
        .map(|point| (point / spacing).round() as i64)
        .sorted_unstable()
        .dedup();
    let cells = nearest.flat_map(|cell| cell.saturating_sub(2)..=cell.saturating_add(2));
    cells
        .sorted_unstable()
        .dedup()
        .map(|cell| cell as f64 * spacing)
        .collect()
}
