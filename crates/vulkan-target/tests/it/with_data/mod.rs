//! Real reports, the survey of devices, and what IREE's releases were seen to accept.

mod classify;
mod compile;
mod presets;
mod reports;
mod truth;

use std::collections::BTreeMap;
use std::fs;

use itertools::Itertools;
use test_support::data;
use vulkan_target::{Device, Value, parse_ids};

use crate::device;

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

/// Every row of the survey, each with all that it says of its device.
fn full_survey() -> Vec<(Row, Device)> {
    let rows = table("devices.tsv").into_iter().map(|row| {
        let mut device = Device::default();
        // The columns go by Vulkan's names, or by those in snake case.
        for (column, cell) in row.iter().filter(|(_, cell)| !cell.is_empty()) {
            let value = if column.starts_with("max") && cell.contains(',') {
                Value::List(cell.split(',').map_into().collect())
            } else {
                cell.as_str().into()
            };
            device.record(column, value).unwrap();
        }
        (row, device)
    });
    let rows = rows.collect_vec();
    assert_eq!(rows.len(), 2272);
    rows
}

/// What `vulkaninfo --summary` would say of a device.
fn summary(full: &Device) -> Device {
    let mut summary = device(full.vendor_id.unwrap(), full.device_id.unwrap(), &full.name);
    (summary.api_version, summary.driver) = (full.api_version, full.driver);
    summary
}
