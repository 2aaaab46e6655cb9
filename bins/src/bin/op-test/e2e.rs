//! `op-test e2e` and `op-test shrink`.

use std::io::{self, Write};
use std::sync::Arc;
use std::time::Duration;

use accelkit::{Answer, output};
use anyhow::Result;
use e2e_switches::{Remote, Request};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use op_runner::{Error, Event, PyTorch, Settings, Status};
use plain_text::{inert, printable};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::ttk_command::{RawArgs, TtkCommand, one_error_a_line};

pub(crate) fn run(RawArgs { args }: &RawArgs, command: &TtkCommand) -> Result<Answer> {
    let Request::Run(typed) = e2e_switches::parse(args).map_err(one_error_a_line)? else {
        return output::print(command.help()).map(|()| Answer::Yes);
    };
    let switches = typed.resolve(Remote::Absent).map_err(one_error_a_line)?;
    let settings =
        Settings::from_switches(&typed, &switches, command.mode).map_err(one_error_a_line)?;
    switches.warnings.iter().for_each(output::warn);

    // Text for people goes to standard error if standard output is kept for a document.
    let say = |text: &str| match switches.extras.json || settings.prints_a_file() {
        true => {
            // There is nowhere to report that standard error is closed.
            let _ = io::stderr().write_all(inert(text).to_string().as_bytes());
            Ok(())
        }
        false => output::print(text),
    };
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} cases, {elapsed} {msg}")?;
    let bar = ProgressBar::no_length()
        .with_style(style)
        .with_finish(ProgressFinish::AndClear);
    let (mut failed, mut shown) = (0, Ok(()));
    let start = |settings: &Settings| {
        stop_on_signals(settings);
        op_runner::start_framework(settings)
    };
    let ended = op_runner::run(&settings, start, |event| match event {
        Event::Warning(warning) => bar.suspend(|| output::warn(printable(warning))),
        Event::Started(cases) => {
            bar.set_length(cases as u64);
            bar.reset_elapsed();
            bar.enable_steady_tick(Duration::from_millis(250));
        }
        Event::Finished(outcome) => {
            bar.inc(1);
            if outcome.status == Status::Fail {
                failed += 1;
                bar.set_message(format!("({failed} failed)"));
            }
            if !outcome.printed.is_empty() && shown.is_ok() {
                shown = bar.suspend(|| say(&outcome.printed));
            }
        }
        _ => {}
    });
    drop(bar);

    let (summary, causes) = match ended {
        Ok(summary) => (summary, Vec::new()),
        Err(Error::Incomplete { summary, causes }) => (*summary, causes),
        Err(error) => return Err(error.into()),
    };
    let shown = shown.and(match switches.extras.json {
        true => output::print_json(&summary),
        false => say(&summary.to_string()),
    });
    let errors = causes.iter().map(Error::to_string);
    let errors = Vec::from_iter(errors.chain(shown.err().map(|why| format!("{why:#}"))));
    anyhow::ensure!(errors.is_empty(), errors.join("\nerror: "));
    let nothing = "nothing was compared: every case was skipped";
    anyhow::ensure!(!summary.compared_nothing(), nothing);
    Ok(summary.passed().into())
}

pub(crate) fn start(settings: &Settings) -> Result<PyTorch, Error> {
    stop_on_signals(settings);
    PyTorch::start(settings)
}

/// From here on, a signal ends the run in good order. Before, it may be waiting for a table on
/// standard input, and simply dies.
fn stop_on_signals(settings: &Settings) {
    #[cfg(unix)]
    let signals = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
    #[cfg(not(unix))]
    let signals = [SIGINT, SIGTERM];
    for signal in signals {
        // Without a handler the run dies at once, and its workers still end with it.
        let _ = signal_hook::flag::register(signal, Arc::clone(&settings.stop));
    }
}
