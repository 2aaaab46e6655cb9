//! From values to places in a picture.

/// A linear axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    /// The least and the greatest value.
    pub values: (f64, f64),
    /// Where those two are drawn.
    pub places: (f64, f64),
}

impl Axis {
    /// Where `value` is drawn.
    pub fn place(&self, value: f64) -> f64 {
        let ((least, most), (start, end)) = (self.values, self.places);
        start + (end - start) * (value - least) / (most - least)
    }

    /// Two to six round values on the axis, each 1, 2 or 5 times a power of ten from the next.
    pub fn ticks(&self) -> impl Iterator<Item = f64> + use<> {
        let (least, most) = self.values;
        let rough = (most - least) / 5.0;
        let power = libm::exp10(libm::floor(libm::log10(rough)));
        let factor = [1.0, 2.0, 5.0].into_iter().find(|it| it * power >= rough);
        let step = power * factor.unwrap_or(10.0);
        let first = libm::ceil(least / step);
        let ticks = (0..6).map(move |n| (first + f64::from(n)) * step);
        ticks.take_while(move |&tick| tick <= most)
    }
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use super::*;

    #[test]
    fn ticks_are_round_and_on_the_axis() {
        let ticks = |values| {
            let places = (0.0, 1.0);
            Vec::from_iter(Axis { values, places }.ticks())
        };
        assert_eq!(ticks((-13.0, 9.0)), [-10.0, -5.0, 0.0, 5.0]);
        assert_eq!(ticks((1010.0, 1290.0)), [1100.0, 1200.0]);
        assert_eq!(ticks((0.0, f64::INFINITY)), []);
        assert_eq!(ticks((3.0, 3.0)), []);
    }
}
