#![doc = include_str!("../README.md")]

mod iree;
mod kernel;
mod process;
mod reference;
mod self_test;
mod tensor;
mod verdict;

pub use vulkan_target;

pub use iree::Iree;
pub use kernel::{Kernel, UnknownKernel};
pub use self_test::{KernelResult, SelfTest, SelfTestReport};
pub use verdict::{Failure, Mismatch, Verdict};

/// Why a tool could not be tried at all.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The tool is not installed.
    #[error("cannot find {tool}; install IREE (pip install iree-base-compiler iree-base-runtime)")]
    #[non_exhaustive]
    NotInstalled {
        /// The program that was looked for.
        tool: String,
    },
    /// The compiler did not name its release, as one built from source may not.
    #[error("expected a release from `iree-compile --version`, found {found}")]
    #[non_exhaustive]
    NoRelease {
        /// What it did instead.
        found: String,
    },
    /// The runtime cannot be pointed at the device that was to run the kernels.
    #[error(transparent)]
    NoUri(#[from] vulkan_target::NoUri),
    /// Every kernel of a self-test would be skipped on the device that is named here.
    #[error("expected a kernel that suits {0}, found none")]
    NoKernel(String),
    /// A process could not be started, or a scratch file not be written.
    #[error("cannot run IREE")]
    Io(#[from] std::io::Error),
}
