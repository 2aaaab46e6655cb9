//! The readers of `conv-cost`, `tflite-graph` and `tosa-graph`.

use std::fs;
use std::sync::LazyLock;

use conv_cost::ethos_u::schedule::Schedule;
use conv_cost::ethos_u::{BlockCache, EthosU, Network};
use conv_cost::ipu::{Chip, Constraints, Ipu};
use conv_cost::{
    Cache, Comparison, CostModel, DataType, Error, Layer, Pass, PlanEstimates, Profile, Roofline,
    Rules, Scope, TraceAnalyzer, TraceOptions,
};
use layer_table::{Hardware, Table};
use npu_config::{Options, Setup};
use tflite_graph::Model;

use crate::{check_span, or_show, show};

const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bins/samples/conv-cost");

/// One of each family, the first two under a tight arena.
static NPUS: LazyLock<[EthosU; 3]> = LazyLock::new(|| {
    [
        ("ethos-u55-128", 30_000),
        ("ethos-u65-512", 9000),
        ("ethos-u85-256", 300_000),
    ]
    .map(|(name, arena)| {
        let mut options = Options::default();
        options.accelerator = Some(name.into());
        options.arena_cache_size = Some(arena);
        EthosU::new(&Setup::new(npu_config::Profile::Vela, &options).expect("a standard setup"))
    })
});

static IPU: LazyLock<Ipu> = LazyLock::new(|| Ipu::new(Chip::Mk2).with_budget(200));

fn located<T>(text: &str, result: Result<T, Error>) -> Option<T> {
    or_show(result.inspect_err(|error| check_span(text, error.span())))
}

pub(crate) fn model(bytes: &[u8]) {
    let model = or_show(Model::parse(bytes));
    if let Some(network) = model.and_then(|model| or_show(Network::from_tflite(&model))) {
        cost(&network);
    }
}

pub(crate) fn tosa_model(bytes: &[u8]) {
    let graph = or_show(tosa_graph::read(bytes));
    if let Some(network) = graph.and_then(|graph| or_show(Network::new(graph))) {
        cost(&network);
    }
}

/// Each estimate must lie in its ranges.
fn cost(network: &Network) {
    for npu in &*NPUS {
        or_show(npu.accepts(network));
        let found = npu.estimate_network(network, &mut BlockCache::default());
        let ([least, most], [smallest, largest]) = (found.cycles_range, found.sram_range);
        assert!(
            (least..=most).contains(&found.cycles) && (smallest..=largest).contains(&found.sram)
        );
    }
    let roofline = Roofline::new(256, 16.0).expect("sound rates");
    or_show(roofline.estimate_graph(network.graph(), &mut Cache::default()));
}

/// Reads a schedule, and pins it on the sample model.
pub(crate) fn schedule(text: &str) {
    static SAMPLE: LazyLock<Network> = LazyLock::new(|| {
        let bytes = fs::read(format!("{SAMPLES}/classifier.tflite")).expect("a sample");
        Network::from_tflite(&Model::parse(&bytes).expect("a sound file")).expect("a sound model")
    });
    if let Some(schedule) = located(text, Schedule::from_json(text)) {
        show(&schedule);
        for npu in &*NPUS {
            or_show(npu.estimate_scheduled(&SAMPLE, &schedule, &mut BlockCache::default()));
        }
    }
}

fn compare(profile: &Profile, estimates: &PlanEstimates, rules: &Rules) {
    let comparison = Comparison::new(profile, estimates, Pass::Forward, rules, Scope::default());
    if let Some(comparison) = or_show(comparison) {
        show(comparison.text(true));
        show(comparison.variables_text());
    }
}

fn samples() -> &'static (Profile, PlanEstimates) {
    static READ: LazyLock<(Profile, PlanEstimates)> = LazyLock::new(|| {
        let read = |name| fs::read_to_string(format!("{SAMPLES}/{name}")).expect("a sample");
        let profile = Profile::from_json(&read("profile.json")).expect("a sound profile");
        (
            profile,
            read("fwd-plan-estimates.txt")
                .parse()
                .expect("sound estimates"),
        )
    });
    &READ
}

/// Reads estimates and rules. Estimates must survive printing.
pub(crate) fn estimates(text: &str) {
    let (profile, sample) = samples();
    if let Some(estimates) = located(text, text.parse::<PlanEstimates>()) {
        assert_eq!(estimates.to_string().parse().as_ref(), Ok(&estimates));
        compare(profile, &estimates, &Rules::default());
    }
    if let Some(rules) = located(text, text.parse()) {
        compare(profile, sample, &rules);
    }
}

pub(crate) fn profile(text: &str) {
    if let Some(profile) = located(text, Profile::from_json(text)) {
        compare(&profile, &samples().1, &Rules::default());
    }
}

/// Reads layers, plan constraints and the planner's options.
pub(crate) fn layer(text: &str) {
    if let Some(layer) = located(text, Layer::from_json(text)) {
        or_show(IPU.estimate(&layer));
        for npu in &*NPUS {
            or_show(npu.estimate(&layer));
        }
    }
    if let Some(constraints) = located(text, Constraints::from_json(text)) {
        let layer = Layer::matmul(DataType::Half, 8, 16, 32).build();
        or_show(IPU.plan(&layer.expect("a sound layer"), Pass::Forward, &constraints));
    }
    or_show(Ipu::new(Chip::Mk2).with_options(text));
}

/// The result must not depend on where the pieces of the input end.
pub(crate) fn trace(bytes: &[u8]) {
    let [whole, in_pieces] = [bytes.len().max(1), 61].map(|size| {
        let mut analyzer = TraceAnalyzer::new(TraceOptions::default());
        bytes
            .chunks(size)
            .try_for_each(|piece| analyzer.feed(piece))?;
        analyzer.finish().map(|report| report.to_string())
    });
    assert_eq!(whole, in_pieces);
    or_show(whole);
}

/// Planning for an IPU takes too long for a fuzzer, and `layer` does that on a budget.
pub(crate) fn layer_table(text: &str) {
    let table = or_show(Table::parse(text)).filter(|table| table.hardware() != Hardware::Ipu);
    if let Some(estimates) = table
        .as_ref()
        .and_then(|table| or_show(table.estimate(&[])))
    {
        show(estimates.csv());
    }
}
