//! `lint`

use std::fmt::{self, Display};
use std::path::Path;

use accelkit::output::{self, Format};
use accelkit::{Answer, input, setup};
use anyhow::{Result, ensure};
use clap::Args;
use itertools::Itertools;
use npu_config::{Accelerator, Change, Code, ConfigFile, Finding, Fix, Linter, Options};
use serde::Serialize;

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

#[derive(Default, Serialize)]
struct Report {
    findings: Vec<Finding>,
    repaired: Vec<Finding>,
    changes: Vec<Changed>,
    /// Why each file that could not be checked could not.
    errors: Vec<String>,
    #[serde(skip)]
    text: String,
}

#[derive(Serialize)]
struct Changed {
    files: Vec<String>,
    #[serde(flatten)]
    change: Change,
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
    let mut report = Report::default();
    let at_once = if args.together { args.files.len() } else { 1 };
    for paths in args.files.chunks(at_once) {
        if let Err(error) = report.add(&linter, paths, args.fix) {
            output::error(format_args!("{error:#}"));
            report.errors.push(format!("{error:#}"));
        }
    }
    match format {
        Format::Text => output::print(format_args!("{}{}", report.text, report.summary()))?,
        Format::Json => output::print_json(&report)?,
    }
    ensure!(report.errors.is_empty(), "not every file was checked");
    Ok(report.findings.is_empty().into())
}

impl Report {
    fn add(&mut self, linter: &Linter, paths: &[String], fix: bool) -> Result<()> {
        let mut options = Options::default();
        options.config = setup::load_files(paths)?;
        let explain = |error| setup::error(&error, &options);
        if !fix {
            let mut findings = linter.check(&options.config).map_err(explain)?;
            // Standard input has no name to get wrong.
            findings.retain(|it| {
                it.code != Code::FileName || !input::is_stdin(Path::new(&it.span.path))
            });
            self.show(findings, &options.config);
            return Ok(());
        }
        let fixed = linter.fix(&options.config).map_err(explain)?;
        for (_, new) in (options.config.iter().zip(&fixed.files)).filter(|(old, new)| old != new) {
            output::write_file(Path::new(new.path()), new.bytes().unwrap_or_default())?;
        }
        for found in fixed.repaired {
            let (code, path, line) = (found.code, &found.span.path, found.span.line);
            self.text += &format!("fixed[{code}]: {path}:{line}: {}\n", found.message);
            self.repaired.push(found);
        }
        for change in fixed.changes {
            self.text += &format!("changed: {}: {change}\n", paths.join(", "));
            let files = paths.to_vec();
            self.changes.push(Changed { files, change });
        }
        self.show(fixed.remaining, &fixed.files);
        Ok(())
    }

    fn show(&mut self, findings: Vec<Finding>, files: &[ConfigFile]) {
        for file in files.iter().unique_by(|it| it.path()) {
            let source = setup::source(file);
            for found in findings.iter().filter(|it| it.span.path == file.path()) {
                let how = match found.fix {
                    Fix::Automatic => " (--fix)".into(),
                    Fix::Offered => format!(" (--fix --accept {})", found.code),
                    _ => String::new(),
                };
                let excerpt = source.error(&found.message, Some(found.span.range.clone()));
                self.text += &format!(
                    "{}[{}]: {excerpt}\n  consequence: {}\n  repair{how}: {}\n\n",
                    found.severity, found.code, found.consequence, found.repair
                );
            }
        }
        self.findings.extend(findings);
    }

    fn summary(&self) -> impl Display {
        fmt::from_fn(|f| {
            if !self.changes.is_empty() {
                writeln!(
                    f,
                    "Vela now compiles with other values, so schedules can change."
                )?;
            }
            let automatic = self.findings.iter().filter(|it| it.fix == Fix::Automatic);
            match (self.findings.len(), self.repaired.len()) {
                (0, 0) if self.errors.is_empty() => writeln!(f, "No findings."),
                (0, 0) => Ok(()),
                (all, 0) => writeln!(f, "Findings: {all}; --fix repairs {}.", automatic.count()),
                (left, done) => writeln!(f, "Repaired: {done}; left: {left}."),
            }
        })
    }
}
