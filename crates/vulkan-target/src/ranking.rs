//! Choosing the device that should run a model.

use std::cmp::Reverse;

use itertools::Itertools;
use plain_text::{excerpt, printable};

use crate::{Device, DeviceType, Selector, baseline_gaps};

/// The device that won, and why.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choice {
    /// Its position in the list.
    pub index: usize,
    /// What put it ahead of the runner-up.
    pub reason: Reason,
}

/// Why a device won. It prints as a clause that can follow "because".
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[non_exhaustive]
pub enum Reason {
    /// There is no other.
    #[strum(to_string = "it is the only one")]
    OnlyDevice,
    /// No other matches the selector.
    #[strum(to_string = "it was asked for")]
    Selected,
    /// The others have [`baseline_gaps`].
    #[strum(to_string = "no other meets IREE's runtime baseline")]
    Baseline,
    /// Its type ranks higher.
    #[strum(to_string = "its type ranks highest (discrete, integrated, virtual, CPU)")]
    DeviceType,
    /// The runner-up's driver is a layer over another.
    #[strum(to_string = "its driver is native, not layered")]
    NativeDriver,
    /// It has a larger device-local heap.
    #[strum(to_string = "it has the most device-local memory")]
    Memory,
    /// It ties, and is listed first.
    #[strum(to_string = "it is the first of equals")]
    ListOrder,
}

/// There is no device to choose.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum NoChoice {
    /// The list is empty.
    #[error("no Vulkan device to choose from")]
    NoDevice,
    /// The selector matches nothing in the list.
    #[error(
        "expected the index, UUID, vendor or name of one of these devices, found {}:{}",
        excerpt(selector),
        names.iter().enumerate().map(|(index, name)| format!("\n  {index}  {}", printable(name))).join("")
    )]
    #[non_exhaustive]
    NoMatch {
        /// What was asked for.
        selector: Selector,
        /// The names of the devices that there are.
        names: Vec<String>,
    },
}

/// Chooses among the devices that `selector` matches, or among all.
///
/// A device that meets IREE's runtime baseline beats one that does not. Then discrete comes before
/// integrated, virtual and CPU; then a native driver before a layered one; then the larger
/// device-local heap; then the order of the list.
///
/// # Errors
/// If `devices` is empty, or `selector` matches none of them.
pub fn choose(devices: &[Device], selector: Option<&Selector>) -> Result<Choice, NoChoice> {
    let mut best = devices
        .iter()
        .enumerate()
        .filter(|&(index, device)| selector.is_none_or(|selector| selector.matches(index, device)))
        .map(|(index, device)| Rank::of(index, device))
        .k_smallest(2);
    let Some(winner) = best.next() else {
        return Err(match selector {
            Some(selector) if !devices.is_empty() => NoChoice::NoMatch {
                selector: selector.clone(),
                names: devices.iter().map(|device| device.name.clone()).collect(),
            },
            _ => NoChoice::NoDevice,
        });
    };
    let reason = match (best.next(), selector) {
        (Some(runner_up), _) => winner.lead_over(&runner_up),
        (None, Some(_)) => Reason::Selected,
        (None, None) => Reason::OnlyDevice,
    };
    Ok(Choice {
        index: winner.index,
        reason,
    })
}

/// The criteria in their order of weight. Less is better.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    misses_baseline: bool,
    device_type: u8,
    is_layered: bool,
    memory: Reverse<Option<u64>>,
    index: usize,
}

impl Rank {
    fn of(index: usize, device: &Device) -> Self {
        Self {
            misses_baseline: !baseline_gaps(device).is_empty(),
            device_type: match device.device_type {
                Some(DeviceType::Discrete) => 0,
                Some(DeviceType::Integrated) => 1,
                Some(DeviceType::Virtual) => 2,
                Some(DeviceType::Cpu) => 3,
                Some(DeviceType::Other) | None => 4,
            },
            is_layered: device.is_layered(),
            memory: Reverse(device.local_heap_bytes),
            index,
        }
    }

    fn lead_over(&self, other: &Self) -> Reason {
        if self.misses_baseline != other.misses_baseline {
            Reason::Baseline
        } else if self.device_type != other.device_type {
            Reason::DeviceType
        } else if self.is_layered != other.is_layered {
            Reason::NativeDriver
        } else if self.memory != other.memory {
            Reason::Memory
        } else {
            Reason::ListOrder
        }
    }
}
