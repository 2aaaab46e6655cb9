//! Comparing estimates with profiles and traces, in memory. `cost_ratios.py` times the tool.

use std::hint::black_box;

use accelkit_benches::cost_inputs;
use conv_cost::{Comparison, Pass, Profile, Rules, Scope, TraceAnalyzer, TraceOptions};
use criterion::{Criterion, SamplingMode, Throughput};

fn compare(criterion: &mut Criterion) {
    let (json, estimates) = (cost_inputs::profile(), cost_inputs::estimates());
    let read = || Profile::from_json(black_box(&json)).expect("a valid profile");
    let attribute = |profile: &Profile| {
        Comparison::new(
            profile,
            &estimates,
            Pass::Forward,
            &Rules::default(),
            Scope::default(),
        )
        .expect("no overflow")
    };

    let mut group = criterion.benchmark_group("compare_1472_tiles_5000_steps");
    group.sampling_mode(SamplingMode::Flat);
    let profile = read();
    group.bench_function("attribute", |bencher| {
        bencher.iter(|| attribute(black_box(&profile)))
    });
    group.throughput(Throughput::Bytes(json.len() as u64));
    group.bench_function("read_and_attribute", |bencher| {
        bencher.iter(|| attribute(&read()))
    });
    group.finish();
}

fn trace(criterion: &mut Criterion) {
    let text = cost_inputs::trace();
    let mut group = criterion.benchmark_group("trace_200_mb");
    group.sampling_mode(SamplingMode::Flat);
    group.throughput(Throughput::Bytes(text.len() as u64));
    for (name, all) in [("first_split", false), ("all_tiles_all_splits", true)] {
        let mut options = TraceOptions::default();
        options.scope = Scope {
            all_tiles: all,
            all_splits: all,
        };
        options.strict = true;
        group.bench_function(name, |bencher| {
            bencher.iter(|| {
                let report = TraceAnalyzer::new(options).read(black_box(text.as_bytes()));
                report.expect("a valid trace").summary()
            });
        });
    }
    group.finish();
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    compare(&mut criterion);
    trace(&mut criterion);
    criterion.final_summary();
}
