//! What `fit` prints for people.

use std::ptr;

use accelkit::output;
use itertools::Itertools;
use npu_config::{Excess, Layout, Optimise, Resource, Setup};
use npu_fit::{Candidate, Doubt, Fit};

use super::settings::Settings;

pub(super) fn report(fit: &Fit, settings: Option<&Settings>, vela: Option<&str>) -> String {
    let source = match vela {
        Some(version) => {
            format!("Figures that are not from Vela {version} are estimates of its figures.")
        }
        None => {
            "These are estimates of Vela 5.2.0's figures; --confirm runs Vela on the best.".into()
        }
    };
    let parts = [
        Some(verdict(fit.best())),
        Some(accelerators(fit)),
        Some(trade_off(fit)),
        vela.map(|version| measured(fit, version)),
        settings.map(build_settings),
        Some(format!("{}{source}\n", legend(fit))),
    ];
    parts.into_iter().flatten().join("\n")
}

pub(super) fn describe(setup: &Setup) -> String {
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

fn verdict(best: &Candidate) -> String {
    let (usage, peak) = (best.usage(), &best.peak_layer);
    let title = match best.fits() {
        true => "Winner:",
        false => "Nothing fits. The closest is",
    };
    let mut lines = vec![format!(
        "latency  {}, {} cycles",
        ms(usage.latency_s),
        usage.cycles
    )];
    let sizes = [
        ("SRAM", usage.sram_bytes),
        ("flash", usage.flash_bytes),
        ("DRAM", usage.dram_bytes),
    ];
    let sizes = sizes.into_iter().filter(|&(_, bytes)| bytes > 0);
    lines.extend(sizes.map(|(name, bytes)| format!("{name:9}{}", kib(bytes))));
    lines.extend(best.excesses.iter().map(|it| format!("over     {it}")));
    // A converter joins the names of all that it fused.
    let name = peak.name.split(';').next().unwrap_or_default();
    let name = name.escape_debug();
    lines.push(format!(
        "peak     at layer {}, {} `{name}`",
        peak.index, peak.op
    ));
    lines.extend(best.doubts.iter().map(|it| format!("caution  {it}")));
    format!(
        "{title} {}\n\n{}\n",
        describe(&best.setup),
        lines.join("\n")
    )
}

fn accelerators(fit: &Fit) -> String {
    let rows = fit.best_of_each_accelerator().map(|it| {
        let mut row = names(&it.setup);
        row.extend(figures(fit, it));
        row
    });
    let header = [NAMES.as_slice(), &FIGURES].concat();
    let table = output::table(&header, &[4, 5, 6], rows);
    format!("The best setup of each accelerator\n{table}")
}

fn trade_off(fit: &Fit) -> String {
    let rows = fit.trade_off().into_iter().map(|it| {
        let mut row = names(&it.setup).split_off(2);
        row.extend(figures(fit, it));
        row
    });
    let header = [&NAMES[2..], &FIGURES].concat();
    let table = output::table(&header, &[2, 3, 4], rows);
    let setup = &fit.best().setup;
    let (accelerator, system) = (setup.accelerator(), &setup.system_config().name);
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
    let table = output::table(&header, &[4, 5, 6, 7, 8, 9], rows);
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

fn figures(fit: &Fit, candidate: &Candidate) -> [String; 5] {
    let usage = candidate.usage();
    let source = candidate.measured.map(|_| "from Vela");
    let doubts = candidate.doubts.iter().map(|it| it.code()).dedup();
    [
        kib(usage.sram_bytes),
        ms(usage.latency_s),
        kib(usage.flash_bytes),
        fits(fit, candidate),
        source.into_iter().chain(doubts).join(", "),
    ]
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

fn build_settings(settings: &Settings) -> String {
    let command = |arguments: &[String]| arguments.iter().map(|it| quote(it)).join(" ");
    let lines = [
        ("first", settings.ini_command.clone().unwrap_or_default()),
        ("Vela", command(&settings.vela)),
        ("CMake", command(&settings.cmake)),
        ("Zephyr", settings.zephyr.join("\n         ")),
    ];
    let lines = lines.iter().filter(|(_, text)| !text.is_empty());
    let lines = lines.map(|(name, text)| format!("{name:9}{text}\n"));
    format!(
        "Build settings\n{}\nTo compile it, and hold the result to this budget\nnpu-config compile {}\n",
        lines.format(""),
        command(&settings.compile)
    )
}

/// A path or `-NAME=VALUE` for a shell. None holds the one character that cannot be quoted.
fn quote(argument: &str) -> String {
    let quote = |text| shlex::try_quote(text).unwrap_or_default();
    match argument.split_once('=') {
        Some((name, value)) => format!("{}={}", quote(name), quote(value)),
        None => quote(argument).into(),
    }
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
