//! The sums behind the methods that judge a tensor as a whole. Pairs that are not finite are left
//! out here; the scan of single elements judges those.

/// Independent partial sums, which let the compiler use vectors.
const LANES: usize = 4;

/// Folds each finite pair into one of several accumulators. Other pairs are given as two zeros.
fn fold<T>(lanes: &mut [T; LANES], actual: &[f64], golden: &[f64], add: impl Fn(&mut T, f64, f64)) {
    let add = |lane: &mut T, a: f64, g: f64| {
        let is_finite = (a.abs() <= f64::MAX) & (g.abs() <= f64::MAX);
        add(
            lane,
            if is_finite { a } else { 0.0 },
            if is_finite { g } else { 0.0 },
        );
    };
    let ((a_rows, a_rest), (g_rows, g_rest)) =
        (actual.as_chunks::<LANES>(), golden.as_chunks::<LANES>());
    for (a, g) in a_rows.iter().zip(g_rows) {
        for lane in 0..LANES {
            add(&mut lanes[lane], a[lane], g[lane]);
        }
    }
    for (&a, &g) in a_rest.iter().zip(g_rest) {
        add(&mut lanes[0], a, g);
    }
}

/// Keeps a relative error finite where the golden is 0.
pub(crate) const RELATIVE_FLOOR: f64 = 1e-7;

/// The sum and the largest of the relative errors.
#[derive(Default)]
pub(crate) struct RelativeErrors {
    lanes: [(f64, f64); LANES],
    count: u64,
}

impl RelativeErrors {
    pub(crate) fn add(&mut self, actual: &[f64], golden: &[f64]) {
        let pairs = actual.iter().zip(golden);
        self.count += pairs.filter(|(a, g)| a.is_finite() & g.is_finite()).count() as u64;
        fold(&mut self.lanes, actual, golden, |(sum, largest), a, g| {
            let relative = (a - g).abs() / (g.abs() + RELATIVE_FLOOR);
            *sum += relative;
            *largest = if relative > *largest {
                relative
            } else {
                *largest
            };
        });
    }

    pub(crate) fn mean(&self) -> f64 {
        self.lanes.iter().map(|lane| lane.0).sum::<f64>() / self.count.max(1) as f64
    }

    pub(crate) fn largest(&self) -> f64 {
        self.lanes.iter().map(|lane| lane.1).fold(0.0, f64::max)
    }
}

/// The dot product and the two squared norms. Each tensor is scaled by its largest magnitude so
/// far, so that float64 values neither overflow nor vanish when squared.
pub(crate) struct Angle {
    lanes: [[f64; 3]; LANES],
    scales: [f64; 2],
}

impl Angle {
    pub(crate) const fn new() -> Self {
        Self {
            lanes: [[0.0; 3]; LANES],
            scales: [f64::MIN_POSITIVE; 2],
        }
    }

    pub(crate) fn add(&mut self, actual: &[f64], golden: &[f64]) {
        let mut peaks = [self.scales; LANES];
        fold(&mut peaks, actual, golden, |[a_peak, g_peak], a, g| {
            (*a_peak, *g_peak) = (a_peak.max(a.abs()), g_peak.max(g.abs()));
        });
        let scales = [0, 1].map(|side| peaks.iter().map(|peak| peak[side]).fold(0.0, f64::max));
        let [a_shrink, g_shrink] = [0, 1].map(|side| self.scales[side] / scales[side]);
        for [dot, a_norm, g_norm] in &mut self.lanes {
            *dot *= a_shrink * g_shrink;
            *a_norm *= a_shrink * a_shrink;
            *g_norm *= g_shrink * g_shrink;
        }
        self.scales = scales;

        let [a_unit, g_unit] = scales.map(f64::recip);
        fold(
            &mut self.lanes,
            actual,
            golden,
            |[dot, a_norm, g_norm], a, g| {
                let (a, g) = (a * a_unit, g * g_unit);
                *dot += a * g;
                *a_norm += a * a;
                *g_norm += g * g;
            },
        );
    }

    /// 1 for two tensors of zeros, and 0 if only one is.
    pub(crate) fn cosine(&self) -> f64 {
        let [dot, a_norm, g_norm] =
            [0, 1, 2].map(|sum| self.lanes.iter().map(|lane| lane[sum]).sum::<f64>());
        match (a_norm > 0.0, g_norm > 0.0) {
            (true, true) => dot / (a_norm * g_norm).sqrt(),
            (false, false) => 1.0,
            _ => 0.0,
        }
    }
}

/// One party's errors under `cross_check`.
#[derive(Default)]
pub(crate) struct PartyErrors {
    count: u64,
    largest: f64,
    sum: f64,
    squares: f64,
    /// The errors where the golden is small.
    pub(crate) small_misses: u64,
}

impl PartyErrors {
    /// A golden under `small` has no useful relative error, so there errors over `atol` are counted.
    pub(crate) fn add(&mut self, party: &[f64], golden: &[f64], (small, atol): (f64, f64)) {
        for (&a, &g) in party
            .iter()
            .zip(golden)
            .filter(|(a, g)| a.is_finite() && g.is_finite())
        {
            let error = (a - g).abs();
            if g.abs() < small {
                self.small_misses += u64::from(error > atol);
                continue;
            }
            let relative = error / (g.abs() + RELATIVE_FLOOR);
            self.count += 1;
            self.largest = self.largest.max(relative);
            self.sum += relative;
            self.squares += error * error;
        }
    }

    /// The largest relative error, the mean one, and the root of the mean squared error.
    pub(crate) fn measures(&self) -> [f64; 3] {
        let count = self.count.max(1) as f64;
        [
            self.largest,
            self.sum / count,
            (self.squares / count).sqrt(),
        ]
    }
}
