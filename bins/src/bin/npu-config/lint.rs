//! `lint`

use std::path::Path;

use accelkit::output::{self, Format};
use accelkit::{Answer, input, setup};
use anyhow::{Result, ensure};
use clap::Args;
use npu_config::{Accelerator, Code, ConfigFile, Finding, Fixed, LintReport, Linter, Options};

#[derive(Args)]
pub(crate) struct LintArgs {
    /// An .ini file, or - for standard input; each is checked by itself
    #[arg(value_name = "FILE", required = true)]
    files: Vec<String>,

    /// Check the files as one run of Vela reads them, in the order of its --config options
    #[arg(long)]
    together: bool,

    /// The NPU that the files are for, such as ethos-u55-128 [default: by each section's name]
    #[arg(long, value_name = "NAME")]
    accelerator_config: Option<Accelerator>,

    /// Rewrite the files, with the repairs that make Vela do what they say
    #[arg(long)]
    fix: bool,

    /// Make the offered repairs of this code too, such as port-width
    #[arg(long, value_name = "CODE", requires = "fix", value_delimiter = ',')]
    accept: Vec<Code>,
}

pub(crate) fn run(args: &LintArgs, format: Format) -> Result<Answer> {
    let is_piped = args.files.iter().any(|it| input::is_stdin(Path::new(it)));
    ensure!(
        !(args.fix && is_piped),
        "--fix rewrites files in place, so it cannot take standard input"
    );
    let mut linter = Linter::default();
    linter.accelerator = args.accelerator_config;
    linter.accepted.clone_from(&args.accept);
    let mut report = LintReport::default();
    let at_once = if args.together { args.files.len() } else { 1 };
    for paths in args.files.chunks(at_once) {
        match lint(&linter, paths, args.fix) {
            Ok(result) => report.results.push(result),
            Err(error) => report.errors.push(format!("{error:#}")),
        }
    }
    report.errors.iter().for_each(output::error);
    let show = |found: &Finding, file: &ConfigFile| {
        setup::source(file).error(&found.message, Some(found.span.range.clone()))
    };
    match format {
        Format::Text => output::print(report.text(show))?,
        Format::Json => output::print_json(&report)?,
    }
    ensure!(report.errors.is_empty(), "not every file was checked");
    Ok(report.findings().next().is_none().into())
}

fn lint(linter: &Linter, paths: &[String], fix: bool) -> Result<Fixed> {
    let mut options = Options::default();
    options.config = setup::load_files(paths)?;
    let explain = |error| setup::error(&error, &options);
    if !fix {
        let mut findings = linter.check(&options.config).map_err(explain)?;
        // Standard input has no name to get wrong.
        findings.retain(|it| it.code != Code::FileName || !input::is_stdin(it.span.path.as_ref()));
        return Ok(Fixed::unchanged(options.config, findings));
    }
    let fixed = linter.fix(&options.config).map_err(explain)?;
    for (_, new) in (options.config.iter().zip(&fixed.files)).filter(|(old, new)| old != new) {
        output::write_file(Path::new(new.path()), new.bytes().unwrap_or_default())?;
    }
    Ok(fixed)
}
