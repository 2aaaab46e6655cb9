//! Finding the runtime of the runtime leg, and its device.

use std::collections::BTreeMap;
use std::fmt::Display;

use e2e_switches::Runtime;
use itertools::Itertools;
use serde::Serialize;
use vulkan_target::{Device, Feature, Mode, NarrowType, NoTarget, Release, choose, device_uri};

use super::installation::Installation;
use super::process::Process;
use super::protocol::Request;
use crate::{Error, Failure, RuntimeFound};

const IREE_CPU: [&str; 3] = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
];
/// The dtypes that IREE stores as each narrow type.
const NARROW: [(NarrowType, &[&str]); 3] = [
    (
        NarrowType::I8,
        &["bool", "int8", "uint8", "float8_e4m3fn", "float8_e5m2"],
    ),
    (NarrowType::I16, &["int16", "uint16", "bfloat16"]),
    (NarrowType::F16, &["float16"]),
];
const WIDE: [(Feature, &[&str]); 2] = [
    (Feature::ShaderFloat64, &["float64"]),
    (Feature::ShaderInt64, &["int64", "uint64"]),
];

/// What a worker needs to know of a runtime. ONNX Runtime needs only its name.
#[derive(Debug, Serialize)]
pub(super) struct Target {
    pub(super) name: Runtime,
    /// The arguments of `iree-compile`.
    pub(super) flags: Vec<String>,
    pub(super) uri: String,
    /// For each dtype that would be computed wrongly without an error, the cause.
    pub(super) refused: BTreeMap<&'static str, String>,
}

impl Installation {
    pub(super) fn find_runtime(
        &mut self,
        process: &mut Process,
        name: Runtime,
    ) -> Result<(), Error> {
        let refused = |cause: &dyn Display| Error::Refused(format!("--runtime {name}: {cause}"));
        let mut installed = || {
            let reply = self.ask(process, &Request::FindRuntime { name })?;
            Ok((reply.field("missing")?, reply.field("version")?))
        };
        let (missing, version): (Vec<String>, String) =
            installed().map_err(|it: Failure| refused(&it.message))?;
        if !missing.is_empty() {
            let (python, missing) = (self.settings.python.display(), missing.join(" "));
            return Err(Error::NotInstalled(format!(
                "--runtime {name} needs packages that this Python cannot import; run `{python} -m pip install {missing}`"
            )));
        }
        let mut target = Target::new(name);
        let mut device = "cpu".to_owned();
        if name == Runtime::IreeCpu {
            (target.flags, target.uri) = (IREE_CPU.map(String::from).into(), "local-sync".into());
        } else if name == Runtime::IreeVulkan {
            let release = version.parse().map_err(|it| refused(&it))?;
            let gpu = self.vulkan_device().map_err(|it| refused(&it))?;
            let warnings = target.aim_at(&gpu, release).map_err(|it| refused(&it))?;
            self.environment.warnings.extend(warnings);
            device = gpu.name;
        }
        self.environment.runtime = Some(RuntimeFound {
            name,
            version,
            device,
        });
        self.runtime = Some(target);
        Ok(())
    }

    fn vulkan_device(&self) -> Result<Device, Box<dyn std::error::Error>> {
        let named = self.settings.vulkan_device.as_deref();
        let selector = named.map(str::parse).transpose()?;
        let mut devices = vulkan_probe::probe()?;
        Ok(devices.swap_remove(choose(&devices, selector.as_ref())?.index))
    }
}

impl Target {
    fn new(name: Runtime) -> Self {
        Self {
            name,
            flags: Vec::new(),
            uri: String::new(),
            refused: BTreeMap::new(),
        }
    }

    /// Takes what `vulkan-target flags` and `uri` print, and gives their warnings. A target that is
    /// wrong only for some types still serves the cases that have none of them.
    fn aim_at(
        &mut self,
        gpu: &Device,
        release: Release,
    ) -> Result<Vec<String>, Box<dyn std::error::Error>> {
        let without = |unused: &[NarrowType]| Mode::Auto.flags_without(gpu, Some(release), unused);
        let flags = without(NarrowType::ALL)?;
        for (narrow, dtypes) in NARROW {
            let others = NarrowType::ALL.iter().copied().filter(|&it| it != narrow);
            if let Err(NoTarget::WrongTypes { cause, .. }) = without(&others.collect_vec()) {
                self.refuse(dtypes, &format!("IREE gets that wrong because {cause}"));
            }
        }
        for (feature, dtypes) in WIDE {
            if flags.claims(feature) != Some(true) {
                self.refuse(
                    dtypes,
                    &format!("IREE would narrow that because {gpu} lacks {feature}"),
                );
            }
        }
        let is_of_a_type = |caveat: &_| NarrowType::ALL.iter().any(|it| it.caveat() == *caveat);
        let caveats = flags.caveats.iter().filter(|it| !is_of_a_type(it));
        let warnings = caveats
            .map(|it| format!("--runtime {}: {it}", self.name))
            .collect();
        (self.flags, self.uri) = (flags.arguments, device_uri(gpu, Some(release))?);
        Ok(warnings)
    }

    fn refuse(&mut self, dtypes: &[&'static str], cause: &str) {
        self.refused
            .extend(dtypes.iter().map(|&it| (it, cause.to_owned())));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every driver of this GPU has 16-bit types, and not every one has 8 or 64 bits.
    #[test]
    fn a_type_that_the_target_would_get_wrong_is_refused() {
        let report = "GPU0:
            apiVersion = 1.3.277
            vendorID   = 0x5143
            deviceID   = 0x43050a01
            deviceType = PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
            deviceName = Adreno (TM) 740
            deviceUUID = 01020304-0506-0708-090a-0b0c0d0e0f10";
        let gpu = &vulkan_target::read_report(report).unwrap()[0];
        let mut target = Target::new(Runtime::IreeVulkan);
        target.aim_at(gpu, Release::NEWEST).unwrap();
        for dtype in ["bool", "int8", "float64", "int64"] {
            assert!(target.refused[dtype].contains("Adreno"), "{dtype}");
        }
        assert!(
            !target.refused.contains_key("float16") && !target.refused.contains_key("bfloat16")
        );
        assert_eq!(target.uri, "vulkan://GPU-0102030405060708090a0b0c0d0e0f10");
    }
}
