//! `op-test hunt`.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use accelkit::output::{self, Format};
use accelkit::{Answer, report, units};
use anyhow::{Result, ensure};
use e2e_switches::Leg;
use indicatif::{ProgressBar, ProgressStyle};
use op_runner::HuntEvent;

use crate::under_test::UnderTest;

/// Generate programs, test them, and cut each fault down to a small Python script
#[derive(clap::Args)]
#[command(after_help = "\
Exit codes: 0 no fault was found; 1 one was; 2 the hunt could not start, or tested nothing.

Examples:
  op-test hunt -o found
  op-test hunt --time 1h --seed 7 --shard 1/4 --known last-week -o found
  op-test hunt --plugin my_backend.py --compile-backend mine -o found")]
pub(crate) struct Hunt {
    /// The folder for the findings. A hunt that it holds is resumed
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Start no program after this long, such as 90s or 1h
    #[arg(long, value_name = "TIME", default_value = "10m", value_parser = units::parse_time_limit)]
    time: Duration,
    /// Also end after this many programs
    #[arg(long, value_name = "N")]
    programs: Option<u64>,
    /// Run the Kth of N equal parts of the programs, with K from 1
    #[arg(long, value_name = "K/N", value_parser = |it: &str| e2e_switches::shard(it).map_err(|why| why.message))]
    shard: Option<(u32, u32)>,
    /// Pass over the faults in a hunt's folder or table (repeats)
    #[arg(long, value_name = "PATH")]
    known: Vec<PathBuf>,
    /// The encoding of such a table, if it is not UTF-8
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Compile with dynamic shapes, and try further sizes
    #[arg(short, long, conflicts_with = "runtime")]
    dynamic: bool,
    /// The number of workers [default: one for each CPU, up to 4]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=256))]
    jobs: Option<u32>,
    /// Print a summary for people, or one JSON document
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    under_test: UnderTest,
}

pub(crate) fn run(options: Hunt) -> Result<Answer> {
    let mut settings = options.under_test.settings()?;
    (settings.workers, settings.encoding) = (options.jobs, options.encoding);
    if options.under_test.timeout.is_none() {
        settings.timeout = Duration::from_mins(5);
    }
    if options.dynamic {
        settings.execution.legs = [Leg::Eager, Leg::Dynamic].into();
    }
    let mut hunt = op_runner::Hunt::new(options.output, options.time);
    (hunt.programs, hunt.shard, hunt.known) = (options.programs, options.shard, options.known);

    let style = ProgressStyle::with_template("{spinner} {elapsed} {wide_msg}")?;
    let (bar, minutes) = (
        ProgressBar::new_spinner().with_style(style),
        AtomicU64::new(0),
    );
    bar.enable_steady_tick(Duration::from_millis(250));
    let found = hunt.run(&settings, crate::e2e::start, |event| match event {
        HuntEvent::Warning(warning) => bar.suspend(|| output::warn(warning)),
        HuntEvent::Found(it) => bar.suspend(|| output::note(format_args!("found {}", it.program))),
        // A log gets a line a minute.
        HuntEvent::Progress(report) if bar.is_hidden() => {
            let now = bar.elapsed().as_secs() / 60;
            if minutes.swap(now, Ordering::Relaxed) < now {
                output::note(format_args!("{now} min: {}", report.tally()));
            }
        }
        HuntEvent::Progress(report) => bar.set_message(report.tally()),
        _ => {}
    });
    bar.finish_and_clear();
    let found = found?;
    report::print(&found, options.format)?;
    if !found.has_faults() {
        ensure!(found.is_complete, "interrupted; the same command resumes");
        ensure!(
            found.passed > 0,
            "nothing was compared: no program ran to a pass"
        );
    }
    Ok((!found.has_faults()).into())
}
