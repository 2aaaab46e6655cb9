//! `audit`: a preset held against the device.

use std::fmt;

use accelkit::{Answer, output};
use anyhow::Result;
use serde::Serialize;
use vulkan_target::{Preset, audit};

use crate::cli::Cli;
use crate::flags::Warning;
use crate::load;

pub(crate) fn run(cli: &Cli, preset: &Preset) -> Result<Answer> {
    let device = load::device(cli)?;
    let audit = audit(preset, &device)?;
    let rows = audit.overclaims.iter().map(|overclaim| Row {
        code: overclaim.code,
        claimed: &overclaim.claimed,
        offered: &overclaim.offered,
    });
    let findings = Findings {
        device: &device.name,
        preset: preset.to_string(),
        overclaims: rows.collect(),
        subgroup_rule: audit.subgroup_rule.as_ref().map(Warning::new),
    };
    crate::print(cli, &findings)?;
    Ok(audit.overclaims.is_empty().into())
}

#[derive(Serialize)]
struct Findings<'a> {
    device: &'a str,
    preset: String,
    overclaims: Vec<Row<'a>>,
    subgroup_rule: Option<Warning>,
}

#[derive(Serialize)]
struct Row<'a> {
    code: &'a str,
    claimed: &'a str,
    offered: &'a str,
}

impl fmt::Display for Findings<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { device, preset, .. } = self;
        if self.overclaims.is_empty() {
            writeln!(f, "{preset} claims nothing that {device} lacks.")?;
        } else {
            let cells = |row: &Row| {
                [row.code, row.claimed, row.offered]
                    .map(String::from)
                    .into()
            };
            let rows = self.overclaims.iter().map(cells);
            f.write_str(&output::table(&["overclaim", preset, device], &[], rows))?;
        }
        match &self.subgroup_rule {
            Some(breach) => writeln!(f, "\nSubgroup rule: {}.", breach.message),
            None => Ok(()),
        }
    }
}
