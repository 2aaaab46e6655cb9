//! The summary of a run, for people.

use std::fmt::{self, Display};
use std::path::PathBuf;

use itertools::Itertools;
use plain_text::printable;

use crate::groups::simulator::SimulatorOptions;
use crate::values::ranges;
use crate::{Backend, GoldenMode, Leg, Switches};

impl Display for Switches {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sections = [
            cases(self),
            legs(self),
            checking(self),
            output(self),
            running(self),
            simulator(self),
        ];
        let shown = sections.iter().filter(|section| !section.rows.is_empty());
        shown.format("\n").fmt(f)
    }
}

fn cases(switches: &Switches) -> Section {
    let (files, selection) = (&switches.files, &switches.selection);
    Section::new("Cases")
        .row("table", files.input.display())
        .list("sheet", &files.sheet)
        .list("names", &selection.names)
        .list("rows", selection.indexes.iter().cloned().map(ranges::show))
        .list("operators", &selection.operators)
        .list("not operators", &selection.excluded_operators)
        .list("priorities", &selection.priorities)
        .list("random sample", selection.sample)
        .list("rerun", &selection.rerun)
}

fn legs(switches: &Switches) -> Section {
    let (execution, checking, data) = (&switches.execution, &switches.checking, &switches.data);
    let mut section = Section::new(match (checking.validate_only, data.prepare_only) {
        (true, _) => "Legs (none runs: --validate only checks the table)",
        (_, true) => "Legs (none runs: --no-prof only saves data)",
        _ => "Legs, in running order",
    });
    for settings in execution.leg_settings() {
        let call = match (settings.compile, settings.runtime) {
            (Some(compile), _) => compile.to_string(),
            (_, Some(runtime)) => format!("torch.onnx.export, then {runtime}"),
            _ => "direct call".into(),
        };
        section = section.row(settings.leg, call);
        if settings.leg == Leg::Aclgraph && execution.backend == Backend::Cpu {
            section = section.row("", "cannot run on the CPU");
        }
        for option in settings.options {
            section = section.row("", option);
        }
        for scope in settings.scopes {
            section = section.row("", format_args!("inside {scope}"));
        }
    }
    section
}

fn checking(Switches { checking, data, .. }: &Switches) -> Section {
    let golden = match checking.golden_mode {
        GoldenMode::Enable => "computed on the CPU",
        GoldenMode::Disable => "none, so outputs are not judged",
        GoldenMode::Promote => "computed on the CPU from wider floats",
        GoldenMode::Remote => "computed on the remote device",
    };
    let seed = or(checking.seed, "none, so inputs differ from run to run");
    let replayed = paths(&data.folders).filter(|_| !data.prepare_only);
    Section::new("Checking")
        .row("inputs", checking.input_distribution)
        .row("seed", seed)
        .list("replay from", replayed)
        .row("golden", golden)
        .row("comparison", or(checking.compare, "by dtype"))
        .list("plugins", paths(&checking.plugins))
        .list("provider", &checking.provider)
}

fn output(Switches { files, data, .. }: &Switches) -> Section {
    let results = or(paths(&files.output).next(), "a file named after the table");
    let dumps = !data.dump.is_empty() || data.dump_on_fail;
    let label = match files.append {
        true => "add results to",
        false => "results",
    };
    let on_failure = data.dump_on_fail.then_some("in, out, golden");
    let saved = paths(&data.folders).filter(|_| data.prepare_only);
    Section::new("Output")
        .row(label, results)
        .list("progress", paths(&files.progress_output))
        .list("dump", &data.dump)
        .list("dump on failure", on_failure)
        .list("dump format", dumps.then_some(data.dump_format))
        .list("save data in", saved)
}

fn running(switches: &Switches) -> Section {
    let (execution, timing, machine) = (&switches.execution, &switches.timing, &switches.machine);
    let repeats = timing.repeats.to_string();
    let timed_calls = [
        Some(repeats.as_str()),
        timing.profile.then_some("profiled"),
        (timing.profile && timing.warmup).then_some("after a warm-up"),
        (switches.checking.time_remote).then_some("also on the remote device"),
    ];
    let (reuse, limited) = match (execution.backend, execution.reuse_binaries) {
        (Backend::Cpu, _) => (None, "unused on the CPU"),
        (_, true) => (Some("on"), "graph legs only"),
        (_, false) => (Some("off"), "graph legs only"),
    };
    let core_limit = execution.core_limit.map(|it| format!("{it} ({limited})"));
    let (level, seconds) = (timing.deterministic_level, machine.timeout.as_secs_f64());
    let workers = or(machine.workers, "by the number of CPUs");
    let new_worker = (!machine.reuse_workers).then_some("for every case");
    Section::new("Running")
        .row("backend", execution.backend)
        .list("platform", &machine.platform)
        .list("configuration", paths(&switches.files.config))
        .row("devices", &machine.devices)
        .list("binary reuse", reuse)
        .list("core limit", core_limit)
        .list("timed calls", timed_calls.into_iter().flatten())
        .list("determinism", (level > 0).then(|| format!("level {level}")))
        .row("workers a device", workers)
        .list("new worker", new_worker)
        .row("time limit", format_args!("{seconds} s a case"))
        .list("memory check", (!machine.check_memory).then_some("off"))
        .list("fill UB with", machine.clear_ub)
        .list("fill L1 with", machine.clear_l1)
        .list("fill L0 with", machine.clear_l0)
}

fn simulator(switches: &Switches) -> Section {
    let (execution, simulator) = (&switches.execution, &switches.simulator);
    let title = match execution.backend {
        Backend::Simulator => "Simulator",
        _ if *simulator == SimulatorOptions::default().resolve() => return Section::new(""),
        _ => "Simulator (unused without --backend npusim)",
    };
    Section::new(title)
        .row("SoC", &simulator.soc)
        .list("cores", &simulator.cores)
        .list("object", &simulator.object)
        .row("output", or(paths(&simulator.output).next(), "sim_output"))
        .list("report", simulator.report.then_some("trace and HTML"))
}

fn or(value: Option<impl Display>, otherwise: &str) -> String {
    value.map_or(otherwise.to_owned(), |value| value.to_string())
}

fn paths<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> impl Iterator<Item: Display> {
    paths.into_iter().map(|path| path.display())
}

/// A title over labelled rows.
struct Section {
    title: &'static str,
    rows: Vec<(String, String)>,
}

impl Section {
    fn new(title: &'static str) -> Self {
        let rows = Vec::new();
        Self { title, rows }
    }

    fn row(mut self, label: impl Display, value: impl Display) -> Self {
        self.rows.push((label.to_string(), value.to_string()));
        self
    }

    /// Adds a row unless there is nothing to list.
    fn list(self, label: &str, items: impl IntoIterator<Item: Display>) -> Self {
        let mut items = items.into_iter().peekable();
        match items.peek() {
            Some(_) => self.row(label, items.format(", ")),
            None => self,
        }
    }
}

impl Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        for (label, value) in &self.rows {
            writeln!(f, "  {label:<16}  {}", printable(value))?;
        }
        Ok(())
    }
}
