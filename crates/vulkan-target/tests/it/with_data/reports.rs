//! Real reports in every form.

use std::fs;

use itertools::Itertools;
use test_support::data;
use vulkan_target::{Device, ReportErrorKind, choose, read_report, write_report};

use super::{Row, full_survey, table, text};
use crate::{any_exact, architecture};

/// The name and the one device of each file in a folder.
fn folder(name: &str) -> Vec<(String, Device)> {
    let files = fs::read_dir(data(&format!("vulkan-target/{name}"))).unwrap();
    let files = files.map(|file| file.unwrap().file_name().into_string().unwrap());
    let devices = files.sorted().map(|file| {
        let devices = read_report(&text(&format!("{name}/{file}")));
        let devices = devices.unwrap_or_else(|error| panic!("{file}: {error}"));
        assert_eq!(read_report(&write_report(&devices)).unwrap(), devices);
        (file, devices.into_iter().exactly_one().unwrap())
    });
    devices.collect()
}

#[test]
#[ignore = "needs the data folder"]
fn gpuinfo_reports_agree_with_the_surveys_rows() {
    let (survey, reports) = (full_survey(), folder("gpuinfo-reports"));
    assert_eq!(reports.len(), 55);
    let mut compared = 0;
    for (file, device) in reports {
        let (expected, id) = file.trim_end_matches(".json").rsplit_once('-').unwrap();
        assert_eq!(architecture(&device), expected, "{file}");
        assert_eq!(device.compute_queue, Some(true), "{file}");
        let flags = any_exact(&device, None).unwrap();
        if let Some((row, tabulated)) = survey.iter().find(|(row, _)| row["report_id"] == id) {
            assert_eq!(flags, any_exact(tabulated, None).unwrap(), "{file}");
            assert_eq!(device.subgroup, tabulated.subgroup, "{file}");
            assert_eq!(
                device.local_heap_bytes,
                row["device_local_heap_bytes"].parse().ok()
            );
            compared += 1;
        }
    }
    assert!(compared > 30, "{compared}");
}

#[test]
#[ignore = "needs the data folder"]
fn exported_profiles_are_placed_without_a_device_id() {
    let found = folder("profiles").into_iter().map(|(_, device)| {
        let has_matrices = any_exact(&device, None).unwrap().target.contains("mma");
        architecture(&device) + if has_matrices { "+mma" } else { "" }
    });
    let expected = "unknown gcn4 rdna3+mma rdna4+mma apple-m1 apple-m5 xe-lpg xe-hpg xe2 pascal \
                    turing ada+mma blackwell+mma";
    assert_eq!(found.format(" ").to_string(), expected);
}

#[test]
#[ignore = "needs the data folder"]
fn vulkaninfos_json_agrees_with_its_text() {
    for name in ["mesa22", "mesa26"] {
        let [json, mut text] = ["json", "txt"]
            .map(|form| read_report(&text(&format!("lavapipe/{name}.{form}"))).unwrap());
        // Profiles have neither heaps nor instance extensions.
        (text[0].local_heap_bytes, text[0].os) = (None, None);
        assert_eq!(json, text);
    }
}

#[test]
#[ignore = "needs the data folder"]
fn lavapipe_gets_the_target_that_was_seen_to_work() {
    let device = &read_report(&text("lavapipe/mesa22.txt")).unwrap()[0];
    let expected = text("iree/exact-lavapipe.txt").replace("generic", "llvmpipe");
    assert_eq!(any_exact(device, None).unwrap().target, expected.trim());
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
