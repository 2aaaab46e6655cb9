//! The readers of `perf-report`.

use perf_report::upstream::{Merge, Tolerance, transcript};
use perf_report::{
    Baseline, Comparison, CsvColumns, Date, Days, Detector, DeviceRule, Gate, History, Intake, Key,
    Metric, OpsQuery, Outcome, Page, Revision, Row, Rows, Run, Samples, Schema, Shard, ShardName,
    Table, Targets, Tool, Verdict,
};

use crate::{check_span, or_show, show};

const SHARD: &str = "Model, Setting, Batch, Inference Time (sec)\nvit, base, 8, 0.05";

fn run(text: &str) -> Option<Run> {
    let mut intake = Intake::new(None);
    intake.read("input", text);
    or_show(intake.finish())
}

fn show_table(table: &Table) {
    show(table.csv());
    show(table.markdown());
}

fn judge(gate: &Gate, run: &Run) {
    let verdict = gate.check(run);
    show_table(&verdict.table());
    show(verdict.junit());
    show(verdict.annotations());
}

/// Shards and reports, and the names of their files. What is merged can be read again.
pub(crate) fn shard(text: &str) {
    or_show(text.parse::<ShardName>());
    or_show(text.parse::<Date>());
    or_show(text.parse::<Days>());
    or_show(text.parse::<Metric>());
    for error in Rows::new(text).filter_map(Result::err) {
        check_span(text, error.span());
    }
    let Some(read) = run(text).filter(|_| Tool::of(text).is_none()) else {
        return;
    };
    judge(&Gate::default(), &read);
    let (rows, is_sound) = (read.rows().len(), read.faults().is_empty());
    let merged = read.merge(&Revision::new("main", "abc")).to_string();
    if is_sound && rows > 0 {
        let again = run(&merged).expect("a merged report can be read");
        assert_eq!(
            (again.rows().len(), again.faults()),
            (rows, &[][..]),
            "{merged}"
        );
    }
}

pub(crate) fn drop_in(text: &str) {
    let check = |text: &str| {
        let mut intake = Intake::new(None);
        intake.read("shard", text);
        let run = or_show(intake.finish())?;
        Some((Gate::default().check(&run), run))
    };
    let Some((verdict, run)) = check(text).filter(|_| Tool::of(text).is_none()) else {
        return;
    };
    show(transcript(&run, &verdict, Tolerance::default()));
    for schema in [Schema::Device, Schema::EndToEnd] {
        let mut merge = Merge::new(schema);
        merge.add(text);
        let merged = check(&merge.finish(&run, &Revision::new("main", "c0ffee")));
        let passes = |verdict: &Verdict| verdict.outcome() == Outcome::Passed;
        assert!(passes(&verdict) || !merged.is_some_and(|it| passes(&it.0)));
    }
}

pub(crate) fn ops(bytes: &[u8]) {
    let mut windowed = OpsQuery::default();
    windowed.devices = DeviceRule::Slowest;
    windowed.from = Some("start".into());
    windowed.to = Some("stop".into());
    let mut slowest = OpsQuery::default();
    slowest.devices = DeviceRule::Slowest;
    let queries = [OpsQuery::default(), slowest, windowed];
    let profiles = queries
        .iter()
        .flat_map(|query| [query.read(bytes), query.read_to_compare(bytes)])
        .filter_map(or_show);
    let profiles: Vec<_> = profiles.collect();
    if let (Some(first), Some(last)) = (profiles.first(), profiles.last()) {
        show_table(&last.table());
        show_table(&Comparison::default().profiles(first, last).table());
        let key = Key::new("vit", "base", 8).expect("a sound key");
        if let Some(row) = or_show(Row::device(key, &profiles)) {
            show(Shard::new(Schema::Device, row));
        }
    }
}

pub(crate) fn history(bytes: &[u8]) {
    let of_action = History::of_action(&String::from_utf8_lossy(bytes), None);
    for history in [CsvColumns::default().read(bytes), of_action]
        .into_iter()
        .filter_map(or_show)
    {
        show_table(&Detector::default().scan(&history).table());
        show(Page::default().render(&history));
        show(Targets::propose(&history, &Baseline::default()));
    }
}

pub(crate) fn targets(text: &str) {
    match text.parse::<Targets>() {
        Ok(targets) => {
            let mut gate = Gate::default();
            gate.targets = targets;
            judge(&gate, &run(SHARD).expect("a sound shard"));
        }
        Err(error) => {
            check_span(text, error.span());
            show(error);
        }
    }
}

/// What any other tool writes.
pub(crate) fn tool_results(text: &str) {
    let mut intake = Intake::new(None);
    intake.read("input", text);
    intake.read_criterion("estimates.json", text, text);
    if let Some(run) = or_show(intake.finish()) {
        judge(&Gate::default(), &run);
        let samples = Samples::all_of(&run);
        show_table(&Comparison::default().samples(&samples, &samples).table());
    }
}
