//! What a run was made on.

/// What is under test, and on which devices.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Environment {
    /// Its name for people, such as `PyTorch`.
    pub name: String,
    /// The name of its package, such as `torch`. JSON gives the version as `<package>_version`.
    pub package: String,
    /// Its version.
    pub version: String,
    /// The type of device that the legs run on.
    pub device: String,
    /// The ids of the devices that get workers.
    pub device_ids: Vec<u16>,
    /// The SoC, which picks the rows that name a series.
    pub soc: Option<String>,
    /// What the runtime leg runs on, if it is on.
    pub runtime: Option<RuntimeFound>,
    /// What did not go as the settings asked.
    pub warnings: Vec<String>,
}

/// A runtime as it is installed.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RuntimeFound {
    /// Which it is.
    pub name: e2e_switches::Runtime,
    /// Its version.
    pub version: String,
    /// `cpu`, or the name of its Vulkan device.
    pub device: String,
}

/// The warning for plugins that only register things.
pub(crate) const NO_HOOKS: &str =
    "--plugin: found none of GOLDEN, INPUTS, SHAPES, TOLERANCE and COMPARE, so no hook is used";

impl Environment {
    /// The warnings for a run that has no table, and so no use for hooks.
    pub(crate) fn warnings_without_table(&self) -> impl Iterator<Item = &String> {
        self.warnings.iter().filter(|it| *it != NO_HOOKS)
    }

    /// That of a package that runs on the CPU.
    pub fn new(package: &str, version: &str) -> Self {
        Self {
            name: package.to_owned(),
            package: package.to_owned(),
            version: version.to_owned(),
            device: "cpu".to_owned(),
            device_ids: vec![0],
            soc: None,
            runtime: None,
            warnings: Vec::new(),
        }
    }
}
