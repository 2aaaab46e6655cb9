//! Proving a target with every kernel.

use std::fmt;

use itertools::Itertools;
use plain_text::{printable, table};
use vulkan_target::{Device, Flags, NarrowType, Release, device_uri};

use crate::{Error, Iree, Kernel, Verdict};

/// What [`Iree::self_test`] is to prove.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SelfTest<'a> {
    device: &'a Device,
    flags: &'a Flags,
    release: Release,
    /// The device that runs the kernels, by default the target's own. With none they are only compiled.
    pub host: Option<&'a Device>,
    /// The kernels to try, by default all.
    pub kernels: Vec<Kernel>,
    /// The types that the model does not have, whose kernels are skipped. By default there are none.
    pub unused: Vec<NarrowType>,
}

impl<'a> SelfTest<'a> {
    /// Tests `flags`, which target `device` in the form that `release` wants.
    pub fn new(device: &'a Device, flags: &'a Flags, release: Release) -> Self {
        Self {
            device,
            flags,
            release,
            host: Some(device),
            kernels: Kernel::all().collect(),
            unused: Vec::new(),
        }
    }

    fn reason_to_skip(&self, kernel: Kernel) -> Option<&'static str> {
        if (kernel.narrow_type()).is_some_and(|it| it.is_among(&self.unused)) {
            return Some("the model does not have its type");
        }
        // What IREE emulates is tried too, to show why the target is refused.
        let caveat = kernel.narrow_type().map(NarrowType::caveat);
        if caveat.is_some_and(|it| self.flags.caveats.contains(&it)) {
            let is_product = kernel.narrow_type().is_some_and(NarrowType::is_product);
            let is_named = self.kernels.len() < Kernel::all().count();
            return (is_product && !is_named).then_some("this IREE gets it WRONG on any device");
        }
        let feature = kernel.feature()?;
        match self.flags.claims(feature) {
            Some(claims) => (!claims).then_some("the target does not claim its type"),
            None => {
                (!self.device.has(feature)).then_some("the device is not known to have its type")
            }
        }
    }
}

/// The result of a self-test. It prints as a table, and serializes as the tool's JSON document.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct SelfTestReport {
    device: String,
    iree: Release,
    arguments: Vec<String>,
    uri: Option<String>,
    /// Whether every kernel that was tried passed.
    pub passed: bool,
    /// What became of each kernel.
    pub kernels: Vec<KernelResult>,
}

/// What became of one kernel in a self-test.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
pub struct KernelResult {
    /// The kernel's name.
    pub name: String,
    result: &'static str,
    passed: Option<bool>,
    details: String,
    /// There is none if the kernel was skipped.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub verdict: Option<Verdict>,
}

impl Iree {
    /// Compiles each kernel that suits the target, runs it on the host, and checks its numbers.
    ///
    /// # Errors
    /// If a tool cannot be started, the runtime cannot select the host, or no kernel suits.
    pub fn self_test(&self, test: &SelfTest) -> Result<SelfTestReport, Error> {
        let uri = test.host.map(|host| device_uri(host, Some(test.release)));
        let (uri, arguments) = (uri.transpose()?, test.flags.arguments.clone());
        let mut kernels = Vec::new();
        for kernel in Kernel::all().filter(|it| test.kernels.contains(it)) {
            let skip = test.reason_to_skip(kernel);
            let verdict = match &uri {
                _ if skip.is_some() => None,
                Some(uri) => Some(self.test(kernel, &arguments, uri)?),
                None => Some(self.compile(kernel, &arguments)?),
            };
            let skipped = || skip.unwrap_or_default().to_owned();
            kernels.push(KernelResult {
                name: kernel.to_string(),
                result: verdict.as_ref().map_or("skipped", Verdict::code),
                passed: verdict.as_ref().map(Verdict::passed),
                details: verdict.as_ref().map_or_else(skipped, Verdict::to_string),
                verdict,
            });
        }
        if kernels.iter().all(|it| it.verdict.is_none()) {
            return Err(Error::NoKernel(test.device.to_string()));
        }
        Ok(SelfTestReport {
            device: test.host.unwrap_or(test.device).name.clone(),
            iree: test.release,
            arguments,
            uri,
            passed: kernels.iter().all(|it| it.passed != Some(false)),
            kernels,
        })
    }
}

impl fmt::Display for SelfTestReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = (self.kernels.iter()).map(|it| [&it.name, it.result, &it.details]);
        writeln!(f, "{}", table(&["kernel", "result", "details"], &[], rows))?;
        let (device, iree) = (printable(&self.device), self.iree);
        let failed = self.kernels.iter().filter(|it| it.passed == Some(false));
        let names = failed.map(|it| &it.name).format(", ");
        match self.uri {
            _ if !self.passed => writeln!(f, "Failed with IREE {iree} for {device}: {names}."),
            None => writeln!(f, "Compiled with IREE {iree} for {device}; not run."),
            Some(_) => writeln!(f, "Passed with IREE {iree} on {device}."),
        }
    }
}
