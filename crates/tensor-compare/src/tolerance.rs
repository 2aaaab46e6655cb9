//! Judging floats one by one against a tolerance: the hot loop.

use crate::real::Real;
use crate::worst::{Pair, Tally};
use crate::{DType, Value};

/// A running comparison in the working type `W`.
pub(crate) struct Scan<W> {
    rtol: W,
    atol: W,
    /// No error beyond this agrees, whatever the tolerance.
    cap: W,
    /// If set, an infinite output agrees with a golden that overflows this type.
    pub(crate) overflows_in: Option<DType>,
    pub(crate) tally: Tally,
    /// The largest error of a finite pair, and the golden of the first pair that has it.
    pub(crate) largest: (f64, f64),
    /// The largest error that agreed.
    pub(crate) largest_agreeing: f64,
    /// Whether a NaN or an infinity stood against another value.
    pub(crate) has_stray: bool,
}

impl<W: Real> Scan<W> {
    pub(crate) fn new(rtol: f64, atol: f64, cap: f64) -> Self {
        Self {
            rtol: W::narrow(rtol),
            atol: W::narrow(atol),
            cap: W::narrow(cap.min(W::MAX.into())),
            overflows_in: None,
            tally: Tally::default(),
            largest: (-1.0, 0.0),
            largest_agreeing: 0.0,
            has_stray: false,
        }
    }

    /// Both conditions are always evaluated, so that the loop over a chunk has no branch.
    fn agrees(&self, error: W, golden: W) -> bool {
        (error <= self.atol + self.rtol * golden.abs()) & (error <= self.cap)
    }

    /// Most chunks set no record and hold only finite values, and are merely counted.
    pub(crate) fn add(&mut self, start: u64, actual: &[W], golden: &[W]) {
        let (miss_bar, agreeing_bar) = self.tally.bars();
        let miss_bar = W::narrow(miss_bar.min(self.largest.0));
        let agreeing_bar = W::narrow(agreeing_bar.min(self.largest_agreeing).min(self.largest.0));

        let (mut agreeing, mut plain) = (0u32, 0u32);
        for (&actual, &golden) in actual.iter().zip(golden) {
            let error = (actual - golden).abs();
            let agrees = self.agrees(error, golden);
            agreeing += u32::from(agrees);
            plain += u32::from(error <= if agrees { agreeing_bar } else { miss_bar });
        }
        if plain as usize == actual.len() {
            self.tally.misses += u64::from(plain - agreeing);
        } else {
            for (index, (&actual, &golden)) in (start..).zip(actual.iter().zip(golden)) {
                self.add_one(index, actual, golden);
            }
        }
    }

    fn add_one(&mut self, index: u64, actual: W, golden: W) {
        let difference = (actual - golden).abs();
        let (a, g, mut error): (f64, f64, f64) = (actual.into(), golden.into(), difference.into());
        let agrees;
        if a.is_finite() && g.is_finite() {
            agrees = self.agrees(difference, golden);
            if error > self.largest.0 {
                self.largest = (error, g);
            }
            if agrees {
                self.largest_agreeing = self.largest_agreeing.max(error);
            }
        } else {
            let rounded = self
                .overflows_in
                .filter(|_| a.is_infinite() && a != g)
                .map_or(g, |dtype| dtype.round(g));
            agrees = a == rounded || (a.is_nan() && g.is_nan());
            error = if agrees { 0.0 } else { f64::INFINITY };
            self.has_stray |= !agrees;
        }
        self.tally.add(Pair {
            index,
            actual: Value::Float(a),
            golden: Value::Float(g),
            error,
            agrees,
        });
    }
}
