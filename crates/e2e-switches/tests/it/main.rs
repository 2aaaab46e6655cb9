//! The crate, used through its public interface.

#![cfg(test)]

mod legs;
mod limits;
mod round_trip;
mod rules;
mod syntax;
mod text;
mod values;

use e2e_switches::{Rejection, Remote, Request, Switches, Typed, parse};

/// `-i cases.csv` and then `line`, split as a shell would.
fn words(line: &str) -> Vec<String> {
    shlex::split(&format!("-i cases.csv {line}")).unwrap()
}

#[track_caller]
fn read(words: &[String]) -> Result<Typed, Rejection> {
    match parse(words)? {
        Request::Run(typed) => Ok(typed),
        Request::Help(_) => panic!("{words:?} gave the help"),
    }
}

#[track_caller]
fn typed(line: &str) -> Typed {
    read(&words(line)).unwrap()
}

#[track_caller]
fn switches(line: &str) -> Switches {
    typed(line).resolve(Remote::Absent).unwrap()
}

#[track_caller]
fn rejection(line: &str) -> Rejection {
    let outcome = read(&words(line)).and_then(|typed| typed.resolve(Remote::Absent));
    outcome.expect_err(line)
}

/// Checks that each of `lines` is refused with exactly `codes`, which are separated by spaces.
#[track_caller]
fn refused(codes: &str, lines: &[&str]) {
    for line in lines {
        let rejection = rejection(line);
        let found: Vec<_> = rejection
            .errors()
            .iter()
            .map(|error| error.code.to_string())
            .collect();
        assert_eq!(found.join(" "), codes, "{line}: {rejection}");
    }
}

/// Checks that each of `lines` is accepted with exactly the warnings `codes`.
#[track_caller]
fn accepted(codes: &str, lines: &[&str]) {
    for line in lines {
        let warnings = switches(line).warnings;
        let found: Vec<_> = warnings
            .iter()
            .map(|warning| warning.code.to_string())
            .collect();
        assert_eq!(found.join(" "), codes, "{line}");
    }
}

fn help() -> String {
    match parse(["--help"]).unwrap() {
        Request::Help(help) => help,
        Request::Run(typed) => panic!("--help gave {typed}"),
    }
}
