//! The time for which a device was at work, where ops overlap.

/// When one device's ops ran, on its own clock.
#[derive(Default)]
pub(super) struct Timeline {
    spans: Vec<(f64, f64)>,
    cycles: f64,
    nanoseconds: f64,
}

impl Timeline {
    pub(super) fn add(&mut self, (start, end): (f64, f64), fw_ns: f64) {
        if end > start && fw_ns > 0.0 {
            self.spans.push((start, end));
            self.cycles += end - start;
            self.nanoseconds += fw_ns;
        }
    }

    /// The length of the union of the spans. No column gives the clock's rate, but the same ops'
    /// durations do.
    pub(super) fn elapsed_ns(&mut self) -> Option<f64> {
        self.spans.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (mut covered, mut reached) = (0.0, self.spans.first()?.0);
        for (start, end) in std::mem::take(&mut self.spans) {
            covered += (end - start.max(reached)).max(0.0);
            reached = reached.max(end);
        }
        Some(self.nanoseconds * (covered / self.cycles))
    }
}
