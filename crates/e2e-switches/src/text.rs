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
        let call = settings
            .compile
            .map_or("direct call".into(), |call| call.to_string());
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
    Section::new("Checking")
        .row("inputs", checking.input_distribution)
        .row(
            "seed",
            or(checking.seed, "none, so inputs differ from run to run"),
        )
        .list(
            "replay from",
            paths(&data.folders).filter(|_| !data.prepare_only),
        )
        .row("golden", golden)
        .row("comparison", or(checking.compare, "by dtype"))
        .list("plugins", paths(&checking.plugins))
        .list("provider", &checking.provider)
}

fn output(Switches { files, data, .. }: &Switches) -> Section {
    let results = or(paths(&files.output).next(), "a file named after the table");
    let dumps = !data.dump.is_empty() || data.dump_on_fail;
    Section::new("Output")
        .row(
            if files.append {
                "add results to"
            } else {
                "results"
            },
            results,
        )
        .list("progress", paths(&files.progress_output))
        .list("dump", &data.dump)
        .list(
            "dump on failure",
            data.dump_on_fail.then_some("in, out, golden"),
        )
        .list("dump format", dumps.then_some(data.dump_format))
        .list(
            "save data in",
            paths(&data.folders).filter(|_| data.prepare_only),
        )
}

fn running(switches: &Switches) -> Section {
    let (execution, timing, machine) = (&switches.execution, &switches.timing, &switches.machine);
    let extras = [
        (timing.profile, "profiled"),
        (timing.profile && timing.warmup, "after a warm-up"),
        (switches.checking.time_remote, "also on the remote device"),
    ];
    let extras = extras
        .iter()
        .filter(|(on, _)| *on)
        .map(|(_, text)| text.to_string());
    let level = timing.deterministic_level;
    let on_cpu = execution.backend == Backend::Cpu;
    let reuse = if execution.reuse_binaries {
        "on"
    } else {
        "off"
    };
    let limited = if on_cpu {
        "unused on the CPU"
    } else {
        "graph legs only"
    };
    Section::new("Running")
        .row("backend", execution.backend)
        .list("platform", &machine.platform)
        .list("configuration", paths(&switches.files.config))
        .row("devices", &machine.devices)
        .list("binary reuse", (!on_cpu).then_some(reuse))
        .list(
            "core limit",
            execution
                .core_limit
                .map(|limit| format!("{limit} ({limited})")),
        )
        .list(
            "timed calls",
            std::iter::once(timing.repeats.to_string()).chain(extras),
        )
        .list("determinism", (level > 0).then(|| format!("level {level}")))
        .row(
            "workers a device",
            or(machine.workers, "by the number of CPUs"),
        )
        .list(
            "new worker",
            (!machine.reuse_workers).then_some("for every case"),
        )
        .row(
            "time limit",
            format_args!("{} s a case", machine.timeout.as_secs_f64()),
        )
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
