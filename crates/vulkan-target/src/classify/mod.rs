//! From a device's ids, name and capabilities to its architecture.

mod capabilities;
mod chips;
mod ids;
mod products;
mod rules;

use strum::{Display, IntoStaticStr, VariantArray};

use crate::names::parse_by_name;
use crate::vendor::Vendor;
use crate::{Architecture, Device, Driver};

pub(crate) use rules::words;

/// A device's architecture, and how it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Classification {
    /// The architecture.
    pub architecture: Architecture,
    /// What showed it.
    pub evidence: Evidence,
    /// The chip's instruction set (`sm_86`, `gfx1103`), where its id or code name tells and a target depends on
    /// it.
    pub(crate) isa: Option<&'static str>,
}

/// What placed a device, from the most trustworthy to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub enum Evidence {
    /// The device id is in the range of one architecture, or the vendor has only one.
    Ids,
    /// The driver serves one architecture.
    Driver,
    /// The name holds a chip's code name, as in `(RADV NAVI21)`.
    ChipName,
    /// The sizes and counts of its subgroups are those of one architecture.
    Capabilities,
    /// The name follows the vendor's numbering of a product line.
    ProductName,
}

parse_by_name!(Evidence);

/// Neither the ids nor the name of a device place it.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown device: cannot tell the architecture of {device}")]
pub struct UnknownDevice {
    device: String,
}

/// Finds a device's architecture from whichever of its ids and name are known.
///
/// Ids count first, then a chip's code name, then capabilities, then the product's name. Users can
/// spoof a name, so it never places a device against its vendor id or its capabilities.
///
/// # Errors
/// If nothing places the device. A name that spans architectures, such as `AMD Radeon Graphics`,
/// gives no guess.
pub fn classify(device: &Device) -> Result<Classification, UnknownDevice> {
    let vendor = device.vendor_id.and_then(Vendor::from_id);
    let (evidence, (architecture, isa)) = place(device, vendor).ok_or_else(|| UnknownDevice {
        device: device.to_string(),
    })?;
    Ok(Classification {
        architecture,
        evidence,
        isa,
    })
}

fn place(device: &Device, vendor: Option<Vendor>) -> Option<(Evidence, ids::Chip)> {
    if let Some(chip) = vendor.and_then(|vendor| ids::find(vendor, device.device_id)) {
        return Some((Evidence::Ids, chip));
    }
    if device.driver == Some(Driver::Llvmpipe) {
        return Some((Evidence::Driver, (Architecture::Llvmpipe, None)));
    }
    let name = words(&device.name);
    // Mesa lends its id to drivers for others' hardware, such as Apple's.
    let vendor = vendor
        .filter(|&vendor| vendor != Vendor::Mesa)
        .or_else(|| products::brand(&name));
    if let Some(architecture) = chips::find(vendor, &name) {
        let isa = chips::isa(architecture, &name);
        return Some((Evidence::ChipName, (architecture, isa)));
    }
    let by_product = products::find(vendor?, &name);
    let Some(candidates) = capabilities::find(vendor?, &device.subgroup) else {
        return Some((Evidence::ProductName, (by_product?, None)));
    };
    match by_product.filter(|&architecture| (candidates.include)(architecture)) {
        Some(named) if Some(named) != candidates.best => {
            Some((Evidence::ProductName, (named, None)))
        }
        _ => Some((Evidence::Capabilities, (candidates.best?, None))),
    }
}
