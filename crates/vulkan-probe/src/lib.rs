#![doc = include_str!("../README.md")]

mod describe;
#[expect(unsafe_code, reason = "every call into the loader is foreign")]
mod loader;
mod places;

use vulkan_target::{Device, ParseError};

/// Describes every device that the Vulkan loader lists, in its order. There is at least one.
///
/// # Errors
/// If there is no loader or no device, or if a driver fails.
pub fn probe() -> Result<Vec<Device>, Error> {
    let instance = loader::Instance::new()?;
    let devices = instance.physical_devices()?;
    if devices.is_empty() {
        return Err(Error::NoDevice);
    }
    let described = devices.iter().map(describe::describe);
    Ok(described.collect::<Result<_, _>>()?)
}

/// Why the devices could not be listed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The loader library is not installed, or cannot be opened.
    #[error("no Vulkan loader: {reason}; install it (libvulkan1, vulkan-loader or the Vulkan SDK)")]
    #[non_exhaustive]
    NoLoader {
        /// What the system said.
        reason: String,
    },
    /// The loader works, but no driver offers a device.
    #[error(
        "no Vulkan device: the loader found no driver for this machine; install the GPU's driver"
    )]
    NoDevice,
    /// A call into Vulkan failed.
    #[error("Vulkan failed: {call} returned {result}")]
    #[non_exhaustive]
    Call {
        /// The function.
        call: &'static str,
        /// Its `VkResult`.
        result: String,
    },
    /// A driver gave a value that Vulkan does not allow.
    #[error("a Vulkan driver misreports its device")]
    Value(#[from] ParseError),
}
