//! The simulator's settings.

use std::path::PathBuf;

#[derive(clap::Args, Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct SimulatorOptions {
    /// The SoC to simulate [default: Ascend950]
    #[arg(long, value_name = "SOC")]
    sim_soc: Option<String>,

    /// The cores to simulate, handed to the simulator unchecked
    #[arg(long, value_name = "CORES")]
    sim_cores: Option<String>,

    /// The object to simulate, handed to the simulator unchecked
    #[arg(long, value_name = "OBJECT")]
    sim_obj: Option<String>,

    /// The folder for what the simulator writes [default: sim_output]
    #[arg(long, value_name = "FOLDER")]
    sim_output: Option<String>,

    /// Have the simulator write a trace and an HTML report
    #[arg(long)]
    sim_report: bool,
}

/// The simulator's settings. They are not checked, and other backends do not use them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Simulator {
    /// The SoC to simulate.
    pub soc: String,
    /// The value of `--sim-cores`.
    pub cores: Option<String>,
    /// The value of `--sim-obj`.
    pub object: Option<String>,
    /// The folder for what it writes, if not `sim_output`.
    pub output: Option<PathBuf>,
    /// Whether it writes a trace and a report.
    pub report: bool,
}

impl SimulatorOptions {
    pub(crate) fn resolve(&self) -> Simulator {
        Simulator {
            soc: self.sim_soc.as_deref().unwrap_or("Ascend950").to_owned(),
            cores: self.sim_cores.clone(),
            object: self.sim_obj.clone(),
            output: self.sim_output.as_ref().map(PathBuf::from),
            report: self.sim_report,
        }
    }
}
