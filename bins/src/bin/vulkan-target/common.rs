//! `common`: one target for a fleet.

use std::fmt;

use accelkit::output::{self, Format};
use accelkit::{Answer, input};
use anyhow::{Context, Result};
use itertools::Itertools;
use serde::Serialize;
use vulkan_target::{Constraint, common_flags};

use crate::cli::{Cli, Fleet};
use crate::flags::{Arguments, Warning};
use crate::load;

/// How many devices a line of the table names. JSON has them all.
const MAX_NAMED: usize = 3;

pub(crate) fn run(cli: &Cli, fleet: &Fleet) -> Result<Answer> {
    let (mut devices, mut members) = (Vec::new(), Vec::new());
    for path in cli.from.iter().chain(&fleet.files) {
        let file = input::name(path);
        let device = load::pick(load::report(path)?, cli.device.as_ref());
        let device = device.with_context(|| file.clone())?;
        let (name, warnings) = (device.name.clone(), Vec::new());
        members.push(Member {
            file,
            name,
            warnings,
        });
        devices.push(device);
    }

    let common = common_flags(&devices, load::release(&fleet.compiler));
    for (index, caveat) in common.iter().flat_map(|it| &it.device_caveats) {
        output::warn(format_args!("{}: {caveat}", members[*index]));
        members[*index].warnings.push(Warning::new(caveat));
    }
    let constraints = common.iter().flat_map(|it| &it.constraints);
    let outcome = Outcome {
        devices: members,
        constraints: constraints.map(Row::new).collect(),
        flags: Arguments::announce(common.as_ref().map(|it| &it.flags)),
    };
    if cli.format == Format::Text && common.is_ok() {
        output::note(format_args!(
            "what the fleet gets\n{}",
            outcome.table().trim_end()
        ));
    }
    crate::print(cli, &outcome)?;
    Ok(common.is_ok().into())
}

#[derive(Serialize)]
struct Outcome<'a> {
    devices: Vec<Member>,
    constraints: Vec<Row<'a>>,
    #[serde(flatten)]
    flags: Arguments<'a>,
}

#[derive(Serialize)]
struct Member {
    file: String,
    name: String,
    warnings: Vec<Warning>,
}

#[derive(Serialize)]
struct Row<'a> {
    code: &'a str,
    value: &'a str,
    limited_by: &'a [usize],
}

impl<'a> Row<'a> {
    fn new(constraint: &'a Constraint) -> Self {
        Self {
            code: constraint.code,
            value: &constraint.value,
            limited_by: &constraint.limited_by,
        }
    }
}

impl Outcome<'_> {
    fn table(&self) -> String {
        let cells = |row: &Row| {
            vec![
                row.code.into(),
                row.value.into(),
                self.names(row.limited_by),
            ]
        };
        let rows = self.constraints.iter().map(cells);
        output::table(&["capability", "value", "limited by"], &[], rows)
    }

    fn names(&self, indexes: &[usize]) -> String {
        let mut named = indexes.iter().take(MAX_NAMED).map(|&it| &self.devices[it]);
        match indexes.len() {
            0 => "-".to_owned(),
            1..=MAX_NAMED => named.join(", "),
            count => format!("{} and {} more", named.join(", "), count - MAX_NAMED),
        }
    }
}

impl fmt::Display for Outcome<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.flags.fmt(f)
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.file)
    }
}
