//! `conv-cost`: where a convolution's cycles and memory go.

mod args;
mod ethos_u;
mod explain;
mod ipu;
mod layer_flags;
mod remarks;
mod roofline;
mod table;

use std::path::Path;
use std::process::ExitCode;

use accelkit::Answer;
use accelkit::input::{self, Source};
use accelkit::output::{self, Format};
use anyhow::{Context, Result, anyhow, ensure};
use conv_cost::{Attribution, Comparison, Profile, Rules, TraceAnalyzer, TraceOptions};
use serde::Serialize;

use args::{Batch, Cli, Command, Compare, Estimate, Trace};
use table::Table;

const MAX_PROFILE_BYTES: u64 = 1 << 30;
const MAX_TABLE_BYTES: u64 = 64 << 20;
/// For estimates and for rules.
const MAX_TEXT_BYTES: u64 = 1 << 20;

fn main() -> ExitCode {
    accelkit::cli::run(run)
}

fn run(Cli { command, format }: Cli) -> Result<Answer> {
    let outcome = match command {
        Command::Estimate(args) => return estimate(*args, format),
        Command::Model(args) => ethos_u::model(args, format),
        Command::Batch(args) => batch(&args, format),
        Command::Compare(args) => compare(&args, format),
        Command::Trace(args) => trace(&args, format),
    };
    outcome.map(|()| Answer::Yes)
}

fn estimate(args: Estimate, format: Format) -> Result<Answer> {
    let target = args.target.to_ascii_lowercase();
    let (is_ipu, is_roofline) = (target.starts_with("ipu"), target == roofline::TARGET);
    let is_ethos_u = !is_ipu && !is_roofline;
    for (group, heading, applies) in [
        ("IpuFlags", "IPU", is_ipu),
        ("RooflineFlags", "Roofline", is_roofline),
        ("ContextFlags", "Ethos-U", is_ethos_u),
        ("SetupArgs", "Setup", is_ethos_u),
    ] {
        ensure!(
            applies || !args.layer.comes_with(group),
            "the flags under \"{heading}\" in --help do not apply to the target {target}"
        );
    }
    if is_ipu {
        ipu::estimate(&args, target.parse()?, format)
    } else if is_roofline {
        roofline::estimate(&args, format).map(|()| Answer::Yes)
    } else {
        ethos_u::estimate(args, format).map(|()| Answer::Yes)
    }
}

fn batch(args: &Batch, format: Format) -> Result<()> {
    let source = args.decoding.read(&args.file, MAX_TABLE_BYTES)?;
    let table = Table::read(&source, &[ethos_u::KEY_COLUMN, ipu::KEY_COLUMN])?;
    let estimates = if table.optional(ethos_u::KEY_COLUMN)?.is_present() {
        ethos_u::batch(&table, &args.config)?
    } else {
        ensure!(
            args.config.is_empty(),
            "--config does not apply to a table of IPU layers"
        );
        ipu::batch(&table)?
    };
    table.print_with(&estimates, format)
}

fn compare(args: &Compare, format: Format) -> Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        #[serde(flatten)]
        comparison: &'a Comparison,
        #[serde(skip_serializing_if = "Option::is_none")]
        programs: Option<&'a [Attribution]>,
    }

    let comparison = &load_comparison(args)?;
    comparison.warnings.iter().for_each(output::warn);
    match format {
        Format::Json => output::print_json(&Json {
            comparison,
            programs: args.print_vars.then_some(&comparison.programs),
        }),
        Format::Text => {
            output::print(comparison.text(args.verbose))?;
            if args.print_vars {
                output::print(comparison.variables_text())?;
            }
            Ok(())
        }
    }
}

fn load_comparison(args: &Compare) -> Result<Comparison> {
    let Compare { dir, pass, .. } = args;
    let estimates_name = format!("{pass}-plan-estimates.txt");
    ensure!(
        !dir.is_file(),
        "{}: expected a folder that holds profile.json and {estimates_name}, found a file",
        dir.display()
    );
    let from_file = match &args.rules {
        Some(path) => load(path, MAX_TEXT_BYTES, str::parse)?,
        None => Rules::default(),
    };
    let rules = args
        .rule
        .iter()
        .chain(from_file.as_slice())
        .cloned()
        .collect();
    let estimates = load(&dir.join(estimates_name), MAX_TEXT_BYTES, str::parse)?;
    let profile = load(
        &dir.join("profile.json"),
        MAX_PROFILE_BYTES,
        Profile::from_json,
    )?;
    Comparison::new(&profile, &estimates, *pass, &rules, args.scope.into())
        .with_context(|| dir.display().to_string())
}

fn load<T>(path: &Path, limit: u64, parse: fn(&str) -> Result<T, conv_cost::Error>) -> Result<T> {
    let source = Source::read(path, limit)?;
    parse(&source.text).map_err(|error| source.error(&error, error.span()))
}

fn trace(args: &Trace, format: Format) -> Result<()> {
    let mut options = TraceOptions::default();
    options.scope = args.scope.into();
    options.tile_limit = args.tile_limit;
    options.strict = args.strict;

    let name = input::name(&args.file);
    let report = TraceAnalyzer::new(options).read(input::stream(&args.file)?);
    let report = report.map_err(|error| match error.line() {
        Some(line) => anyhow!("{name}:{line}: {error}"),
        None => anyhow!("{name}: {error}"),
    })?;
    for warning in &report.warnings {
        output::warn(format_args!("{name}: {warning}"));
    }
    match format {
        Format::Json => output::print_json(&report),
        Format::Text => output::print(report),
    }
}
