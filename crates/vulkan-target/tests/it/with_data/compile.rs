//! The survey's targets, compiled by the `iree-compile` on PATH, whichever release it is.

use std::collections::BTreeMap;
use std::thread;

use vulkan_target::Device;

use super::full_survey;
use crate::real_iree::{compile_kernels, installed_release};
use crate::{any_auto, architecture};

/// Compiles each distinct target of `devices`, and gives how many there are.
fn compile_all(devices: impl Iterator<Item = Device>) -> usize {
    let release = Some(installed_release());
    let flags = devices.map(|device| (any_auto(&device, release).unwrap().arguments, device));
    let distinct: BTreeMap<_, _> = flags.collect();
    let distinct = Vec::from_iter(distinct);
    let fails = |(arguments, device): &&(Vec<String>, Device)| {
        let compiled = compile_kernels(arguments);
        compiled
            .inspect_err(|why| println!("{device}: {arguments:?}\n{why}"))
            .is_err()
    };
    let failures = thread::scope(|scope| {
        let (first, second) = distinct.split_at(distinct.len() / 2);
        let second = scope.spawn(|| second.iter().filter(fails).count());
        first.iter().filter(fails).count() + second.join().unwrap()
    });
    println!("{} distinct targets, {failures} failures", distinct.len());
    assert_eq!(failures, 0);
    distinct.len()
}

#[test]
#[ignore = "needs the data folder and iree-compile"]
fn one_target_of_each_architecture_compiles() {
    let mut devices: Vec<_> = full_survey()
        .into_iter()
        .map(|(_, device)| device)
        .collect();
    devices.sort_by_key(|device| device.api_version);
    let newest: BTreeMap<_, _> = devices
        .into_iter()
        .map(|it| (architecture(&it), it))
        .collect();
    assert!(compile_all(newest.into_values()) > 50);
}

mod exhaustive {
    use super::super::summary;
    use super::*;

    #[test]
    #[ignore = "needs the data folder, iree-compile and many minutes"]
    fn every_distinct_target_compiles() {
        let devices = full_survey().into_iter();
        assert!(compile_all(devices.flat_map(|(_, full)| [summary(&full), full])) > 300);
    }
}
