//! Real reports, the survey of devices, and what IREE's releases were seen to accept.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use itertools::Itertools;
use test_support::{data, data_text};
use vulkan_target::{
    Caveat, Device, ReportErrorKind, baseline_gaps, choose, parse_ids, preset_flags, read_report,
};

use crate::real_iree::every_kind_of_device;
use crate::{architecture, device, named};

type Row = BTreeMap<String, String>;

fn table(name: &str) -> Vec<Row> {
    let mut reader = csv::ReaderBuilder::new();
    let reader = reader.delimiter(b'\t').quoting(false);
    let mut reader = reader
        .from_path(data(&format!("vulkan-target/{name}")))
        .unwrap();
    reader.deserialize().try_collect().unwrap()
}

fn text(name: &str) -> String {
    let bytes = fs::read(data(&format!("vulkan-target/{name}"))).unwrap();
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

/// The survey's rows that have an expected architecture, each with its device.
fn survey() -> Vec<(Row, Device)> {
    let rows = table("devices.tsv")
        .into_iter()
        .filter(|row| row["architecture"] != "unlabelled");
    let survey = rows
        .map(|row| {
            let (vendor_id, device_id) =
                parse_ids(&row["vendor_id"], Some(&row["device_id"])).unwrap();
            let device = device(vendor_id, device_id.unwrap(), &row["device_name"]);
            (row, device)
        })
        .collect_vec();
    assert_eq!(survey.len(), 2261);
    survey
}

/// The percentages of devices that get their expected architecture, and that get another.
fn score(label: &str, answers: impl Iterator<Item = (Device, String)>) -> (f64, f64) {
    let (mut right, mut wrong, mut unknown) = (0, 0, 0);
    for (device, expected) in answers {
        match architecture(&device) {
            found if found == expected => right += 1,
            found => {
                println!("{device}: {found}, not {expected}");
                *(if found == "unknown" {
                    &mut unknown
                } else {
                    &mut wrong
                }) += 1;
            }
        }
    }
    let percent = |count| f64::from(count) * 100.0 / f64::from(right + wrong + unknown);
    println!("{label}: {right} right, {wrong} wrong, {unknown} unknown");
    (percent(right), percent(wrong))
}

#[test]
#[ignore = "needs the data folder"]
fn ids_and_name_place_the_survey() {
    let answers = survey()
        .into_iter()
        .map(|(row, device)| (device, row["architecture"].clone()));
    let (right, _) = score("ids and name", answers);
    assert!(right >= 99.5, "{right}%");
}

#[test]
#[ignore = "needs the data folder"]
fn names_alone_place_most_of_the_survey() {
    let answers = survey()
        .into_iter()
        .map(|(row, device)| (named(&device.name), row["architecture"].clone()));
    let (right, wrong) = score("name alone", answers);
    assert!(
        right >= 85.0 && wrong <= 2.5,
        "{right}% right, {wrong}% wrong"
    );
}

#[test]
#[ignore = "needs the data folder"]
fn id_ranges_and_name_rules_agree_on_boards_outside_the_survey() {
    let hex = |digits: &str| u32::from_str_radix(digits, 16).ok();
    let mut boards = Vec::new();
    let mut vendor_id = 0;
    for line in data_text("vulkan-target/pci-gpu.ids").lines() {
        let Some((id, name)) = line.split_once("  ") else {
            continue;
        };
        match id.strip_prefix('\t') {
            Some(id) => boards.extend(hex(id).map(|id| device(vendor_id, id, name))),
            None => vendor_id = hex(id).unwrap_or(vendor_id),
        }
    }
    for line in data_text("vulkan-target/amdgpu.ids").lines() {
        if let Some([id, _revision, name]) = line.split(",\t").collect_array() {
            boards.extend(hex(id).map(|id| device(0x1002, id, name)));
        }
    }

    let ids = |device: &Device| (device.vendor_id, device.device_id);
    let surveyed: BTreeSet<_> = survey().iter().map(|(_, device)| ids(device)).collect();
    let answers = boards
        .into_iter()
        .filter(|board| !surveyed.contains(&ids(board)))
        .map(|mut board| {
            let name = std::mem::take(&mut board.name);
            let by_ids = architecture(&board);
            (board.name, board.device_id) = (name, None);
            (board, by_ids)
        })
        .filter(|(_, by_ids)| by_ids != "unknown")
        .collect_vec();
    assert!(answers.len() > 900, "{}", answers.len());
    let (right, wrong) = score("outside the survey", answers.into_iter());
    assert!(
        right >= 85.0 && wrong <= 2.5,
        "{right}% right, {wrong}% wrong"
    );
}

#[test]
#[ignore = "needs the data folder"]
fn the_survey_gets_its_closest_presets() {
    for (row, device) in survey() {
        let target = preset_flags(&device, None).map_or("-".to_owned(), |flags| flags.target);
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
            .flat_map(|device| preset_flags(device, release.parse().ok()));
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
fn each_preset_plans_for_the_subgroup_size_in_its_attribute() {
    let targets = table("iree/targets.tsv");
    for mut device in every_kind_of_device() {
        device.subgroup.size = Some(1);
        let Ok(flags) = preset_flags(&device, None) else {
            continue;
        };
        let planned = flags.caveats.iter().find_map(|caveat| match caveat {
            Caveat::SubgroupMismatch { planned, .. } => Some(planned.to_string()),
            _ => None,
        });
        let attribute = &targets
            .iter()
            .find(|row| row["name"] == flags.target)
            .unwrap()["vulkan_attribute"];
        let (_, choices) = attribute.split_once("subgroup_size_choices = [").unwrap();
        let smallest = choices.split([',', ']']).next();
        let expected = smallest.filter(|_| !attribute.contains("subgroup = none"));
        assert_eq!(planned.as_deref(), expected, "{}", flags.target);
    }
}

#[test]
#[ignore = "needs the data folder"]
fn every_saved_report_gives_its_expected_devices() {
    let shown = |number: Option<u32>| number.map(|it| it.to_string()).unwrap_or_default();
    let expected = table("vulkaninfo/expected.tsv");
    assert_eq!(expected.len(), 23);
    for rows in expected.chunk_by(|a, b| a["file"] == b["file"]) {
        let file = &rows[0]["file"];
        let devices = read_report(&text(&format!("vulkaninfo/{file}"))).unwrap();
        let chosen = choose(&devices, None).unwrap().index;
        for (index, (device, row)) in devices.iter().zip_eq(rows).enumerate() {
            let device_type = device.device_type.unwrap().to_string().to_uppercase();
            let found = [
                ("file", file.clone()),
                ("index", index.to_string()),
                ("device_name", device.name.clone()),
                ("vendor_id", format!("{:#06x}", device.vendor_id.unwrap())),
                ("device_id", format!("{:#06x}", device.device_id.unwrap())),
                (
                    "device_type",
                    if device_type == "CPU" {
                        device_type
                    } else {
                        device_type + "_GPU"
                    },
                ),
                ("api_version", device.api_version.unwrap().to_string()),
                ("subgroup_size", shown(device.subgroup.size)),
                ("shared_memory", shown(device.limits.shared_memory_bytes)),
                ("architecture", architecture(device)),
                ("chosen", u8::from(index == chosen).to_string()),
            ];
            assert_eq!(
                Row::from(found.map(|(key, value)| (key.to_owned(), value))),
                *row
            );
            assert_eq!(device.compute_queue, Some(true), "{file}");
            assert!(device.local_heap_bytes > Some(1 << 27), "{file}");
            assert!(device.limits.workgroup_count.is_some(), "{file}");
        }
    }
}

#[test]
#[ignore = "needs the data folder"]
fn summaries_agree_with_full_reports() {
    let read = |name| read_report(&text(&format!("lavapipe/{name}.txt")));
    let full = [read("mesa22").unwrap(), read("mesa26").unwrap()].concat();
    for (summary, full) in read("two-devices-summary").unwrap().iter().zip_eq(&full) {
        assert!(summary.uuid.is_some());
        assert_eq!(
            (&summary.name, summary.uuid, summary.driver),
            (&full.name, full.uuid, full.driver)
        );
        assert_eq!(summary.limits, Default::default());
    }
    assert_eq!(
        read("no-driver").unwrap_err().kind(),
        &ReportErrorKind::NoDevice
    );
}

#[test]
#[ignore = "needs the data folder"]
fn a_cut_report_never_loses_a_device_or_a_feature_silently() {
    // The first has one structure for each Vulkan version, the second also one for each extension.
    for file in ["rtx3060ti+radeon-igpu-windows", "rx470+llvmpipe-linux"] {
        let report = text(&format!("vulkaninfo/{file}.txt"));
        let whole = read_report(&report).unwrap();
        let limits = report.rfind("maxImageDimension2D").unwrap();
        for end in (0..report.len()).step_by(1499) {
            match read_report(&report[..report.floor_char_boundary(end)]) {
                Ok(devices) if end > limits => assert_eq!(devices, whole, "{file} cut at {end}"),
                Ok(devices) => assert_eq!(devices.len(), 2, "{file} cut at {end}"),
                Err(_) => {}
            }
        }
    }
}
