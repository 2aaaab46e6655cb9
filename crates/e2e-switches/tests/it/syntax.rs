//! How words become options. The expected readings are those of Python's argparse.

use std::path::Path;

use e2e_switches::{Code, Request, parse};

use crate::{help, refused, rejection, switches, typed};

#[track_caller]
fn same(lines: &[&str]) {
    for line in lines {
        assert_eq!(typed(line), typed(lines[0]), "{line}");
    }
}

#[test]
fn a_value_may_be_attached_or_follow() {
    same(&[
        "-c=false",
        "-c false",
        "-cfalse",
        "--const=false",
        "--const false",
    ]);
    same(&["-t a=b", "-ta=b", "-t=a=b", "--testcase=a=b"]);
    assert_ne!(typed("-c=false"), typed("-c"));
    assert_ne!(typed("-c=false"), typed(""));
}

#[test]
fn an_optional_value_is_never_another_option() {
    same(&["-c -d", "-c true -d true", "-d -c"]);
    same(&["--dump -c", "--dump full -c"]);
}

#[test]
fn numbers_spaces_and_a_lone_dash_are_values() {
    for word in ["-1", "-.5", "-3,7", "-", "-x y", ""] {
        assert_eq!(
            switches(&format!("--sheet '{word}'")).files.sheet.unwrap(),
            word
        );
    }
    refused(
        "missing_value",
        &["--sheet -x", "--sheet -c", "--sheet -- x", "--sheet"],
    );
}

#[test]
fn the_last_use_wins_but_each_is_checked() {
    same(&["--dl 1", "--dl 3 --deterministic-level 1"]);
    same(&["--aclgraph", "--aclgraph --aclgraph"]);
    refused("invalid_choice", &["--dl 4 --dl 1"]);
}

#[test]
fn a_repeat_replaces_the_list_of_folders() {
    let line = "--manual-data-dirs a b -c --manual-data-dirs c,d -1";
    assert_eq!(switches(line).data.folders, ["c,d", "-1"].map(Path::new));
    refused("unrecognized_argument", &["--manual-data-dirs=a b"]);
}

#[test]
fn an_exact_name_beats_a_longer_one() {
    same(&["--device 2", "--dev 2"]);
    same(&["--testcase a", "-t a"]);
}

#[test]
fn an_abbreviation_must_fit_one_option() {
    same(&["--dynamic", "--dyn", "--dy"]);
    same(&["--sheet a", "--sh a", "--sh=a"]);
    // argparse refuses this one, as it begins two names, though both name one option.
    same(&["--platform x", "--pla x"]);
    refused(
        "ambiguous_option",
        &["--con", "--devi 2", "--inp=x", "--=x"],
    );
}

#[test]
fn a_flag_takes_no_value() {
    refused(
        "unexpected_value",
        &["--aclgraph=true", "--validate=", "--help=x"],
    );
}

#[test]
fn there_are_no_positional_arguments() {
    refused(
        "unrecognized_argument",
        &["extra", "--aclgraph false", "-c -- false", "-- -h", "-x"],
    );
}

#[test]
fn output_and_append_exclude_each_other() {
    refused("output_and_append", &["-o a -a a", "-a a -o b"]);
}

#[test]
fn choices_are_case_sensitive() {
    refused(
        "invalid_choice",
        &["--backend CPU", "--backend=", "--golden-mode promote"],
    );
}

#[test]
fn a_missing_table_is_reported_before_a_stray_word() {
    let rejection = parse(["cases.csv"]).unwrap_err();
    let codes: Vec<_> = rejection.errors().iter().map(|error| error.code).collect();
    assert_eq!(codes, [Code::MissingInput, Code::UnrecognizedArgument]);
}

#[test]
fn help_needs_no_table() {
    let lines: [&[&str]; 5] = [&[], &["-h"], &["--he"], &["-help"], &["stray", "-c", "-h"]];
    for line in lines {
        assert_eq!(parse(line), Ok(Request::Help(help())), "{line:?}");
    }
}

#[test]
fn a_misspelt_option_gets_the_nearest_name() {
    assert!(
        rejection("--dyanmic")
            .to_string()
            .ends_with("did you mean --dynamic?")
    );
    assert!(
        rejection("-seed=1")
            .to_string()
            .ends_with("did you mean --seed?")
    );
}
