//! The inputs that fuzzing starts from, among them every one that has shown a fault.

#![cfg(test)]

mod pte;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::{fs, panic};

fn entries(folder: impl Into<PathBuf>) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder.into())
        .unwrap()
        .map(|entry| entry.unwrap().path())
}

#[test]
fn no_kept_input_shows_a_fault() {
    let mut faults = Vec::new();
    for folder in entries("inputs") {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let parser = fuzz_targets::named(name).expect("a folder is named after its parser");
        faults.extend(entries(&folder).filter(|input| {
            let bytes = fs::read(input).unwrap();
            panic::catch_unwind(|| parser(&bytes)).is_err()
        }));
    }
    assert_eq!(faults, Vec::<PathBuf>::new());
}

#[test]
fn the_script_knows_every_parser() {
    let lines = include_str!("../../fuzz.sh").lines();
    let in_script = lines.filter_map(|line| Some(line.strip_prefix("    [")?.split_once("]=")?.0));
    let names = fuzz_targets::PARSERS.iter().map(|(name, _)| *name);
    assert_eq!(BTreeSet::from_iter(in_script), BTreeSet::from_iter(names));
}
