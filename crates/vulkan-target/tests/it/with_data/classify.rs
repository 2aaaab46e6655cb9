//! Classification of the survey's devices, and of others.

use std::collections::BTreeSet;

use itertools::Itertools;
use test_support::data_text;
use vulkan_target::{Device, Evidence, classify};

use super::{full_survey, survey};
use crate::{architecture, device, named, score};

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
fn capabilities_place_devices_that_have_no_id_or_name() {
    let mut placed = 0;
    for (row, mut device) in full_survey() {
        (device.device_id, device.name) = (None, String::new());
        if classify(&device).is_ok_and(|class| class.evidence == Evidence::Capabilities) {
            assert_eq!(architecture(&device), row["architecture"], "{row:?}");
            placed += 1;
        }
    }
    assert!(placed > 100, "{placed}");
}
