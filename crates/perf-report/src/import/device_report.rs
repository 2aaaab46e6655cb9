//! tt-metal's `cpp_device_perf_report.csv` as one result.

use super::figures::DEVICE_REPORT;
use super::{Imported, Reading, stem};
use crate::error::Error;
use crate::ops::OpsQuery;
use crate::row::Key;

/// The figures by which `diff` judges a profiler file, under the file's name.
pub(super) fn read(file: &str, text: &str) -> Result<Reading, Error> {
    let profile = OpsQuery::default()
        .read_to_compare(text.as_bytes())?
        .sound()?;
    let untraced = profile.untraced.as_deref();
    let ops = profile
        .ops
        .iter()
        .chain(untraced.iter().flat_map(|it| &it.ops));
    let values: [_; DEVICE_REPORT.len()] = [
        Some(profile.times.kernel_ns),
        profile.slowest_ns.filter(|_| profile.devices > 1),
        profile.elapsed_ns,
        untraced.map(|it| it.times.kernel_ns),
        Some(ops.map(|op| op.untimed as f64).sum()),
    ];
    let mut result = Imported::new(Key::with_batch(stem(file), "", None)?, None);
    for (figure, value) in DEVICE_REPORT.iter().zip(values) {
        value.inspect(|&value| result.push(figure.metric(), value));
    }
    Ok(vec![Ok(result)])
}
