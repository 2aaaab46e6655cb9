//! Presets, against what IREE was seen to make of each name.

use std::collections::BTreeSet;

use itertools::Itertools;
use vulkan_target::{Caveat, Device, Preset, audit, baseline_gaps, cuda_target, rocm_target};

use super::{full_survey, survey, table};
use crate::any_preset;
use crate::attribute::Attribute;
use crate::real_iree::every_kind_of_device;

#[test]
#[ignore = "needs the data folder"]
fn the_survey_gets_its_closest_presets() {
    for (row, device) in survey() {
        let target = any_preset(&device, None).map_or("-".to_owned(), |flags| flags.target);
        assert_eq!(target, row["iree_target"], "{device}");
    }
}

#[test]
#[ignore = "needs the data folder"]
fn the_baseline_agrees_with_the_survey() {
    let needs = ["timelineSemaphore", "scalarBlockLayout", "synchronization2"];
    for (row, mut device) in survey() {
        device
            .record("apiVersion", row["api_version"].as_str())
            .unwrap();
        for feature in needs {
            device
                .record(feature, u8::from(row[feature] == "1"))
                .unwrap();
        }
        assert_eq!(
            baseline_gaps(&device).is_empty(),
            row["runtime_baseline"] == "1",
            "{device}"
        );
    }
}

#[test]
#[ignore = "needs the data folder"]
fn no_release_gets_a_name_that_it_was_seen_to_reject() {
    let (targets, devices) = (table("iree/targets.tsv"), every_kind_of_device());
    for (release, column) in [
        ("3.1.0", "ok_3.1.0"),
        ("3.11.0", "ok_3.11.0"),
        ("3.14", "vulkan_ok"),
    ] {
        let flags = devices
            .iter()
            .flat_map(|device| any_preset(device, release.parse().ok()));
        let names = flags
            .map(|flags| flags.target)
            .sorted()
            .dedup()
            .collect_vec();
        assert!(names.len() > 25, "{names:?}");
        for name in names {
            let row = targets.iter().find(|row| row["name"] == name).unwrap();
            assert_eq!(row[column], "yes", "{name} in {release}");
            assert_ne!(row["vulkan_arch"], "(empty)", "{name}");
        }
    }
}

#[test]
#[ignore = "needs the data folder"]
fn rocm_and_cuda_targets_are_the_chips_own_and_accepted() {
    let targets = table("iree/targets.tsv");
    let expands = |name, column| &targets.iter().find(|row| row["name"] == name).unwrap()[column];
    for (row, device) in survey() {
        let isa = row["isa"].as_str();
        let accepted = |column| {
            let is_accepted = targets
                .iter()
                .any(|it| it["name"] == isa && it[column] == isa);
            is_accepted.then_some(isa)
        };
        assert_eq!(
            rocm_target(&device, None),
            accepted("rocm_arch"),
            "{device}"
        );
        assert_eq!(
            cuda_target(&device, None),
            accepted("cuda_arch"),
            "{device}"
        );
    }
    for name in every_kind_of_device()
        .iter()
        .filter_map(|it| cuda_target(it, None))
    {
        assert_eq!(expands(name, "cuda_arch"), name);
    }
}

#[test]
#[ignore = "needs the data folder"]
fn audit_agrees_with_the_survey() {
    let mut evaluated = 0;
    for (row, device) in full_survey() {
        let expected: BTreeSet<_> = match row["preset_overclaims"].as_str() {
            "" => continue,
            "none" => BTreeSet::new(),
            listed => listed.split(',').collect(),
        };
        let audit = audit(&row["iree_target"].parse().unwrap(), &device).unwrap();
        let found: BTreeSet<_> = audit.overclaims.iter().map(|it| it.code).collect();
        assert_eq!(found, expected, "{device}");
        evaluated += 1;
    }
    assert_eq!(evaluated, 473);
}

/// An audit against a device that has nothing lists all that a preset claims.
#[test]
#[ignore = "needs the data folder"]
fn each_preset_claims_what_its_attribute_does() {
    let mut nothing = Device::default();
    let limits = &mut nothing.limits;
    (limits.shared_memory_bytes, limits.workgroup_invocations) = (Some(1), Some(1));
    (limits.workgroup_size, limits.workgroup_count) = (Some([1; 3]), Some([1; 3]));
    (nothing.subgroup.min_size, nothing.subgroup.max_size) = (Some(1), Some(1));

    // Names in other letter cases are read as those in lower case.
    let rows = table("iree/targets.tsv").into_iter();
    for row in rows.filter(|row| !row["name"].contains(char::is_uppercase)) {
        let (name, attribute) = (&row["name"], Attribute(&row["vulkan_attribute"]));
        let preset = name.parse::<Preset>();
        assert_eq!(preset.is_ok(), row["vulkan_ok"] == "yes", "{name}");
        let Ok(preset) = preset else { continue };
        let audit = audit(&preset, &nothing).unwrap();
        let claimed = |code| audit.overclaims.iter().find(|it| it.code == code);

        for code in [
            "fp64", "fp16", "int64", "int16", "int8", "b16", "b8", "dot", "mma",
        ] {
            assert_eq!(
                claimed(code).is_some(),
                attribute.has(code),
                "{name} {code}"
            );
        }
        for (code, field) in [
            ("shared_memory", "max_workgroup_memory_bytes"),
            ("workgroup_threads", "max_thread_count_per_workgroup"),
            ("workgroup_size", "max_workgroup_sizes"),
            ("workgroup_count", "max_workgroup_counts"),
        ] {
            let expected = attribute.numbers(field).iter().join("x");
            assert_eq!(claimed(code).unwrap().claimed, expected, "{name} {code}");
        }
        let planned = match audit.subgroup_rule {
            Some(Caveat::SubgroupMismatch { planned, .. }) => Some(u64::from(planned)),
            _ => None,
        };
        let least = attribute.numbers("subgroup_size_choices")[0];
        assert_eq!(planned, attribute.has("shuffle").then_some(least), "{name}");
    }
}
