//! Merging shards into a report, in memory, through typed rows.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use perf_report::{
    Group, Key, Measurement, Metric, Quantity, Reader, Report, Revision, Row, Schema, Shard,
    Statistic,
};

/// A device shard of the usual 23 columns and about 900 bytes, which meets its target.
fn shard(index: usize, rng: &mut fastrand::Rng) -> String {
    let batch = 1 << rng.u32(0..6);
    let key = Key::new(&format!("model_{index}"), &format!("batch{batch}"), batch);
    let mut row = Row::new(key.expect("a valid key"));
    for group in [Group::Firmware, Group::Kernel, Group::Brisc] {
        let mean = f64::from(rng.u32(1_000_000..50_000_000));
        let durations = [mean, (mean * 0.99).round(), (mean * 1.01).round()];
        let rates = [0, 2, 1].map(|run| batch as f64 * 1e9 / durations[run]);
        for (quantity, values) in [
            (Quantity::SamplesPerSecond, rates),
            (Quantity::DurationNs, durations),
        ] {
            let statistics = [Statistic::Avg, Statistic::Min, Statistic::Max];
            for (statistic, value) in statistics.into_iter().zip(values) {
                let measurement =
                    Measurement::new(Metric::Device(statistic, group, quantity), value);
                row = row.with(match *measurement.metric() {
                    Metric::KERNEL_RATE => measurement.with_target(value, 0.03),
                    _ => measurement,
                });
            }
        }
    }
    Shard::new(Schema::Device, row).to_string()
}

fn revision() -> Revision {
    Revision::new("main", "0123456789abcdef0123456789abcdef01234567")
}

fn merge_rows(shards: &[String]) -> Report {
    let (mut reader, mut rows) = (Reader::new(), Vec::new());
    for shard in shards {
        rows.extend(reader.rows(shard).map(|row| row.expect("a valid row")));
    }
    Report::new(Schema::Device, revision(), rows)
}

fn merge(criterion: &mut Criterion, count: usize) {
    let mut rng = fastrand::Rng::with_seed(1);
    let shards: Vec<_> = (0..count).map(|index| shard(index, &mut rng)).collect();
    let report = merge_rows(&shards);

    let mut group = criterion.benchmark_group(format!("csv_merge_{count}_shards"));
    group.throughput(Throughput::Elements(count as u64));
    group.bench_function("typed_read", |bencher| {
        bencher.iter(|| merge_rows(black_box(&shards)));
    });
    group.bench_function("typed_print", |bencher| {
        bencher.iter(|| black_box(&report).to_string());
    });
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for count in [100, 20_000] {
        merge(&mut criterion, count);
    }
    criterion.final_summary();
}
