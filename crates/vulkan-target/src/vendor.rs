//! Who made a device.

use strum::{Display, IntoStaticStr, VariantArray};

use crate::ParseError;

/// The holder of a `vendorID`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Vendor {
    Amd,
    Apple,
    Arm,
    Broadcom,
    Google,
    Huawei,
    Imagination,
    Intel,
    Mesa,
    Microsoft,
    MooreThreads,
    Nvidia,
    Qualcomm,
    Samsung,
    #[strum(serialize = "verisilicon")]
    VeriSilicon,
}

impl Vendor {
    /// Ids above `0xffff` are Khronos's, for vendors that have none from PCI-SIG.
    pub(crate) fn from_id(id: u32) -> Option<Self> {
        Some(match id {
            0x1002 => Self::Amd,
            0x1010 => Self::Imagination,
            0x106b => Self::Apple,
            0x10de => Self::Nvidia,
            0x13b5 => Self::Arm,
            0x1414 => Self::Microsoft,
            0x144d => Self::Samsung,
            0x14e4 => Self::Broadcom,
            0x19e5 => Self::Huawei,
            0x1ae0 => Self::Google,
            0x1ed5 => Self::MooreThreads,
            // The second is `QCOM`, the ACPI id that Direct3D passes on.
            0x5143 | 0x4d4f_4351 => Self::Qualcomm,
            0x8086 => Self::Intel,
            0x1_0001 | 0x1_0002 => Self::VeriSilicon,
            0x1_0005 => Self::Mesa,
            _ => return None,
        })
    }
}

/// Reads a vendor id, and a device id if there is one, as people copy them from other tools.
///
/// Ids are hexadecimal, with `0x` (vulkaninfo) or without (lspci). The exception is a vendor id
/// that names a known vendor in decimal, as in JSON reports: then the device id is decimal too.
///
/// ```
/// # use vulkan_target::parse_ids;
/// for (vendor, device) in [("0x10de", "0x2204"), ("10DE", "2204"), ("4318", "8708")] {
///     assert_eq!(parse_ids(vendor, Some(device)), Ok((0x10de, Some(0x2204))));
/// }
/// ```
///
/// # Errors
/// If either is not a 32-bit number.
pub fn parse_ids(vendor: &str, device: Option<&str>) -> Result<(u32, Option<u32>), ParseError> {
    let decimal = vendor
        .trim()
        .parse()
        .is_ok_and(|id| Vendor::from_id(id).is_some());
    let parse = |text: &str, what| {
        match text.trim().to_ascii_lowercase().strip_prefix("0x") {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => u32::from_str_radix(text.trim(), if decimal { 10 } else { 16 }),
        }
        .map_err(|_| ParseError::new(what, text))
    };
    let vendor = parse(vendor, "a vendor id such as 0x10de")?;
    let device = device.map(|device| parse(device, "a device id such as 0x2204"));
    Ok((vendor, device.transpose()?))
}
