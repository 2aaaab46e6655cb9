//! Which devices a run may use.

use std::fmt;

use itertools::Itertools;

use super::{integer, list, ranges};
use crate::{Code, Finding};

/// Far more than one host has. It bounds the blacklist, which holds every id.
pub(crate) const MAX_DEVICES: u16 = 4096;

/// Which devices a run may use: those below a count, less a blacklist. It prints as their ids.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Devices {
    /// The number of devices to consider, from id 0, if not all that there are.
    pub count: Option<u16>,
    /// The ids to leave out, in ascending order.
    pub blacklist: Vec<u16>,
}

impl Devices {
    /// Joins the count of `--device` and the ids of `--devices`.
    pub(crate) fn read(count: Option<u16>, text: &str) -> Result<Self, Finding> {
        let (barred, picked): (Vec<_>, Vec<_>) =
            list::items(text).partition(|item| item.starts_with('^'));
        let mut picked_ids = ids(picked.iter().copied())?;
        let blacklist = ids(barred.iter().map(|item| &item[1..]))?;
        if picked.is_empty() {
            return Ok(Self { count, blacklist });
        }
        picked_ids.retain(|id| blacklist.binary_search(id).is_err());
        let Some(highest) = picked_ids.last() else {
            let expected = "a device that no ^ item removes";
            return Err(Finding::expected(Code::NoDeviceLeft, expected, text));
        };
        let count = count.unwrap_or(highest + 1);
        let unpicked = (0..count).filter(|id| picked_ids.binary_search(id).is_err());
        Ok(Self {
            count: Some(count),
            blacklist: unpicked.collect(),
        })
    }
}

impl fmt::Display for Devices {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(count) = self.count else {
            return match self.blacklist.as_slice() {
                [] => f.write_str("all"),
                barred => write!(f, "all but {}", runs(barred.iter().copied())),
            };
        };
        let usable = runs((0..count).filter(|id| !self.blacklist.contains(id)));
        f.write_str(if usable.is_empty() { "none" } else { &usable })
    }
}

/// The ids that `items` cover, in ascending order.
fn ids<'a>(items: impl Iterator<Item = &'a str>) -> Result<Vec<u16>, Finding> {
    let id = |id: u64| integer::within(0..=MAX_DEVICES - 1)(id.into()).map(usize::from);
    let mut covered = [false; MAX_DEVICES as usize];
    for item in items.unique() {
        let (low, high) = ranges::closed(item, Code::BadDevices)?.into_inner();
        covered[id(low)?..=id(high)?].fill(true);
    }
    Ok((0..MAX_DEVICES)
        .filter(|&id| covered[usize::from(id)])
        .collect())
}

/// Writes ascending ids as `0-2, 4`.
fn runs(ids: impl Iterator<Item = u16>) -> String {
    ids.map(|id| (id, id))
        .coalesce(|run, next| match run.1.checked_add(1) {
            Some(after) if after == next.0 => Ok((run.0, next.1)),
            _ => Err((run, next)),
        })
        .map(|(low, high)| ranges::show(low..=high))
        .join(", ")
}
