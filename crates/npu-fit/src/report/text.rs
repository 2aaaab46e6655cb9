//! The report, for people.

use std::fmt::{self, Display, Formatter};
use std::ptr;

use itertools::Itertools;
use npu_config::{Budget, Excess, Layout, Optimise, Resource, Setup};
use plain_text::{printable, shell_word, table};

use crate::doubt::name_of;
use crate::space::Platform;
use crate::{BuildSettings, Candidate, Doubt, Fit, FitReport};

impl Display for FitReport<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let fit = self.fit;
        write_verdict(f, fit.best(), fit.budget())?;
        writeln!(f, "\n{}\n{}", accelerators(fit), trade_off(fit))?;
        if let Some(table) = undecided(fit) {
            writeln!(f, "{table}")?;
        }
        if let Some(version) = self.vela_version {
            writeln!(f, "{}", measured(fit, version))?;
        }
        if let Some(settings) = &self.settings {
            write_settings(f, settings)?;
        }
        f.write_str(&legend(fit))?;
        match self.vela_version {
            Some(version) => writeln!(
                f,
                "Figures that are not from Vela {version} are estimates of its figures."
            ),
            None => f.write_str(
                "These are estimates of Vela 5.2.0's figures, and a setup fits only if the top of their \
                 range does.\n",
            ),
        }
    }
}

pub(crate) fn describe(setup: &Setup) -> String {
    format!("{}, {}", setup.names(), schedule(setup))
}

fn schedule(setup: &Setup) -> String {
    let size = setup.memory_mode().arena_cache_size;
    let size = size.map(|bytes| if bytes > 0 { kib(bytes) } else { "0".into() });
    match (setup.layout(), setup.optimise(), size) {
        (Layout::Dedicated, Optimise::Size, Some(size)) => format!("least SRAM, cache {size}"),
        (Layout::Dedicated, _, Some(size)) => format!("cache {size}"),
        (_, Optimise::Size, _) => "least SRAM".into(),
        (_, _, Some(size)) => format!("arena {size}"),
        (_, _, None) => "any arena".into(),
    }
}

fn write_verdict(f: &mut Formatter<'_>, best: &Candidate, budget: &Budget) -> fmt::Result {
    let (usage, peak) = (best.usage(), &best.peak_layer);
    let title = match best.fits() {
        true => "Winner:",
        false if best.is_too_close_to_call() => "Too close to call without Vela. The closest is",
        false => "Nothing fits. The closest is",
    };
    writeln!(f, "{title} {}\n", describe(&best.setup))?;
    writeln!(f, "latency  {}", usage.time(budget))?;
    for (memory, bytes) in usage.memories() {
        writeln!(f, "{memory:9}{}", kib(bytes))?;
    }
    for excess in &best.excesses {
        let is_count = matches!(
            excess.resource,
            Resource::CpuOperators | Resource::Obstacles
        );
        let is_estimate = best.measured.is_none() && !is_count;
        let by = if is_estimate {
            "at the top of the range, "
        } else {
            ""
        };
        writeln!(f, "over     {by}{excess}")?;
    }
    // A converter joins the names of all that it fused.
    let name = printable(peak.name.split(';').next().unwrap_or_default());
    let (index, op) = (peak.index, printable(&peak.op));
    writeln!(f, "peak     at layer {index}, {op} `{name}`")?;
    (best.doubts.iter()).try_for_each(|doubt| writeln!(f, "caution  {doubt}"))
}

fn accelerators(fit: &Fit) -> String {
    let rows = fit.best_of_each_accelerator().map(|it| row(fit, it));
    format!("The best setup of each accelerator\n{}", setups(fit, rows))
}

fn undecided(fit: &Fit) -> Option<String> {
    let rows = fit.undecided().into_iter().map(|it| row(fit, it));
    let better = fit
        .winner()
        .map_or("", |_| ", and better than the winner if they fit");
    (rows.len() > 0).then(|| format!("Too close to call{better}\n{}", setups(fit, rows)))
}

fn setups(fit: &Fit, rows: impl Iterator<Item = Vec<String>>) -> String {
    let header = [NAMES.as_slice(), &figures(fit), &VERDICT].concat();
    let numeric = Vec::from_iter(NAMES.len()..header.len() - VERDICT.len());
    table(&header, &numeric, rows.collect_vec()).to_string()
}

fn trade_off(fit: &Fit) -> String {
    let rows = fit
        .trade_off()
        .into_iter()
        .map(|it| row(fit, it).split_off(2));
    let header = [&NAMES[2..], &figures(fit), &VERDICT].concat();
    let numeric = Vec::from_iter(2..header.len() - VERDICT.len());
    let table = table(&header, &numeric, rows);
    let best = fit.best().setup.names();
    let (accelerator, system) = (best.accelerator, printable(best.system_config));
    format!("What SRAM buys on {accelerator}, {system}\n{table}")
}

fn measured(fit: &Fit, version: &str) -> String {
    let rows = fit.candidates().filter_map(|it| {
        let (real, estimated) = (it.measured?, it.estimated);
        let mut row = names(&it.setup);
        row.extend([real.sram_bytes, estimated.sram_bytes].map(kib));
        row.extend([real, estimated].map(|it| ms(it.slower_latency_s())));
        row.extend([real.flash_bytes, estimated.flash_bytes].map(kib));
        row.push(fits(fit, it));
        Some(row)
    });
    let pairs = ["SRAM", "latency", "flash"].map(|it| [it, "estimate"]);
    let header = [NAMES.as_slice(), pairs.as_flattened(), &["fits"]].concat();
    let table = table(&header, &[4, 5, 6, 7, 8, 9], rows.collect_vec());
    format!("Compiled with Vela {version}\n{table}")
}

const NAMES: [&str; 4] = ["accelerator", "system config", "memory mode", "schedule"];

fn names(setup: &Setup) -> Vec<String> {
    vec![
        setup.accelerator().to_string(),
        setup.system_config().name.clone(),
        setup.memory_mode().name.clone(),
        schedule(setup),
    ]
}

const VERDICT: [&str; 2] = ["fits", "notes"];

fn has_dram(fit: &Fit) -> bool {
    fit.platforms.iter().any(Platform::needs_dram)
}

fn figures(fit: &Fit) -> Vec<&'static str> {
    let dram = has_dram(fit).then_some("DRAM");
    ["SRAM", "latency", "flash"]
        .into_iter()
        .chain(dram)
        .collect()
}

/// The cells under [`NAMES`], [`figures`] and [`VERDICT`].
fn row(fit: &Fit, candidate: &Candidate) -> Vec<String> {
    let usage = candidate.usage();
    let source = candidate.measured.map(|_| "from Vela");
    let doubts = candidate.doubts.iter().map(|it| it.code()).dedup();
    let mut row = names(&candidate.setup);
    row.extend([
        kib(usage.sram_bytes),
        ms(candidate.latency_s()),
        kib(usage.flash_bytes),
    ]);
    row.extend(has_dram(fit).then(|| kib(usage.dram_bytes)));
    row.extend([
        fits(fit, candidate),
        source.into_iter().chain(doubts).join(", "),
    ]);
    row
}

fn fits(fit: &Fit, candidate: &Candidate) -> String {
    let over = |it: &Excess| match it.resource {
        Resource::Latency => format!("+{}", ms(it.used - it.limit)),
        Resource::CpuOperators => "CPU time unknown".into(),
        Resource::Obstacles => "cannot run".into(),
        memory => format!("{} +{}", name_of(memory), kib((it.used - it.limit) as u64)),
    };
    let excesses = candidate.excesses.iter();
    match candidate.fits() {
        true if ptr::eq(candidate, fit.best()) => "winner".into(),
        true => "yes".into(),
        false if candidate.is_too_close_to_call() => {
            format!(
                "too close: {}",
                excesses.map(|it| name_of(it.resource)).join(", ")
            )
        }
        false if excesses.len() == 0 => "no".into(),
        false => {
            // These go with the figures in the row, which are not the top of the range.
            let likely = fit.budget().excesses(candidate.usage(), &candidate.setup);
            let is_named = |it: &&Excess| excesses.clone().any(|own| own.resource == it.resource);
            format!(
                "no: {}",
                likely.iter().filter(is_named).map(over).join(", ")
            )
        }
    }
}

/// The meaning of each note in the tables.
fn legend(fit: &Fit) -> String {
    let shown = fit.best_of_each_accelerator().chain(fit.trade_off());
    let doubts = shown.chain(fit.undecided()).flat_map(|it| &it.doubts);
    let line = |it: &Doubt| format!("{}: {it}.\n", it.code());
    doubts.map(line).sorted().dedup().collect()
}

fn write_settings(f: &mut Formatter<'_>, settings: &BuildSettings) -> fmt::Result {
    let command = |arguments: &[String]| arguments.iter().map(|it| shell_word(it)).join(" ");
    let lines = [
        ("first", settings.ini_command.clone().unwrap_or_default()),
        ("Vela", command(&settings.vela)),
        ("CMake", command(&settings.cmake)),
        ("Zephyr", settings.zephyr.join("\n         ")),
    ];
    writeln!(f, "Build settings")?;
    for (name, text) in lines.iter().filter(|(_, text)| !text.is_empty()) {
        writeln!(f, "{name:9}{text}")?;
    }
    writeln!(f, "\nTo compile it, and hold the result to this budget")?;
    writeln!(f, "npu-config compile {}\n", command(&settings.compile))
}

/// Rounded up, so that an excess never shows as none.
fn kib(bytes: u64) -> String {
    match bytes {
        0 => "-".into(),
        _ => format!("{:.1} KiB", (bytes as f64 * 10.0 / 1024.0).ceil() / 10.0),
    }
}

fn ms(seconds: f64) -> String {
    format!("{:.3} ms", seconds * 1e3)
}
