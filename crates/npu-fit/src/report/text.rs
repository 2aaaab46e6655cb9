//! The report, for people.

use std::fmt::{self, Display, Formatter};
use std::ptr;

use itertools::Itertools;
use npu_config::{Excess, Layout, Optimise, Resource, Setup};
use plain_text::{printable, shell_word, table};

use crate::{BuildSettings, Candidate, Doubt, Fit, FitReport};

impl Display for FitReport<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let fit = self.fit;
        write_verdict(f, fit.best())?;
        writeln!(f, "\n{}\n{}", accelerators(fit), trade_off(fit))?;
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
                "These are estimates of Vela 5.2.0's figures; --confirm runs Vela on the best.\n",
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

fn write_verdict(f: &mut Formatter<'_>, best: &Candidate) -> fmt::Result {
    let (usage, peak) = (best.usage(), &best.peak_layer);
    let title = match best.fits() {
        true => "Winner:",
        false => "Nothing fits. The closest is",
    };
    writeln!(f, "{title} {}\n", describe(&best.setup))?;
    let (latency, cycles) = (ms(usage.latency_s), usage.cycles);
    writeln!(f, "latency  {latency}, {cycles} cycles")?;
    for (memory, bytes) in usage.memories() {
        writeln!(f, "{memory:9}{}", kib(bytes))?;
    }
    for excess in &best.excesses {
        writeln!(f, "over     {excess}")?;
    }
    // A converter joins the names of all that it fused.
    let name = printable(peak.name.split(';').next().unwrap_or_default());
    let (index, op) = (peak.index, printable(&peak.op));
    writeln!(f, "peak     at layer {index}, {op} `{name}`")?;
    (best.doubts.iter()).try_for_each(|doubt| writeln!(f, "caution  {doubt}"))
}

fn accelerators(fit: &Fit) -> String {
    let rows = fit.best_of_each_accelerator().map(|it| row(fit, it));
    let header = [NAMES.as_slice(), &FIGURES].concat();
    let table = table(&header, &[4, 5, 6], rows.collect_vec());
    format!("The best setup of each accelerator\n{table}")
}

fn trade_off(fit: &Fit) -> String {
    let rows = fit
        .trade_off()
        .into_iter()
        .map(|it| row(fit, it).split_off(2));
    let header = [&NAMES[2..], &FIGURES].concat();
    let table = table(&header, &[2, 3, 4], rows);
    let best = fit.best().setup.names();
    let (accelerator, system) = (best.accelerator, printable(best.system_config));
    format!("What SRAM buys on {accelerator}, {system}\n{table}")
}

fn measured(fit: &Fit, version: &str) -> String {
    let rows = fit.candidates().filter_map(|it| {
        let (real, estimated) = (it.measured?, it.estimated);
        let mut row = names(&it.setup);
        row.extend([real.sram_bytes, estimated.sram_bytes].map(kib));
        row.extend([real.latency_s, estimated.latency_s].map(ms));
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

const FIGURES: [&str; 5] = ["SRAM", "latency", "flash", "fits", "notes"];

/// The cells under [`NAMES`] and [`FIGURES`].
fn row(fit: &Fit, candidate: &Candidate) -> Vec<String> {
    let usage = candidate.usage();
    let source = candidate.measured.map(|_| "from Vela");
    let doubts = candidate.doubts.iter().map(|it| it.code()).dedup();
    let figures = vec![
        kib(usage.sram_bytes),
        ms(usage.latency_s),
        kib(usage.flash_bytes),
        fits(fit, candidate),
        source.into_iter().chain(doubts).join(", "),
    ];
    [names(&candidate.setup), figures].concat()
}

fn fits(fit: &Fit, candidate: &Candidate) -> String {
    let over = |it: &Excess| match it.resource {
        Resource::Latency => format!("+{}", ms(it.used - it.limit)),
        Resource::Flash => format!("flash +{}", kib((it.used - it.limit) as u64)),
        Resource::Sram => format!("SRAM +{}", kib((it.used - it.limit) as u64)),
        _ => format!("arena +{}", kib((it.used - it.limit) as u64)),
    };
    match (candidate.fits(), candidate.excesses.as_slice()) {
        (true, _) if ptr::eq(candidate, fit.best()) => "winner".into(),
        (true, _) => "yes".into(),
        (false, []) => "no".into(),
        (false, excesses) => format!("no: {}", excesses.iter().map(over).join(", ")),
    }
}

/// The meaning of each note in the tables.
fn legend(fit: &Fit) -> String {
    let shown = fit.best_of_each_accelerator().chain(fit.trade_off());
    let doubts = shown.flat_map(|it| &it.doubts);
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
