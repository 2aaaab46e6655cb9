//! The Ethos-U model. Models in .tflite files are tested with the tool.

mod any_graph;
mod computing;
mod layers;
mod moving;
mod networks;
mod placement;
mod random_graph;
mod ranges;
mod schedules;
mod tight;

use conv_cost::ethos_u::EthosU;
use npu_config::{Accelerator, Options, Profile, Setup};

/// `accelerator` with Vela's default setup, changed by `change`.
fn npu_with(accelerator: Accelerator, change: impl FnOnce(&mut Options)) -> EthosU {
    let mut options = Options::default();
    options.accelerator = Some(accelerator.to_string());
    change(&mut options);
    EthosU::new(&Setup::new(Profile::Vela, &options).expect("a valid setup"))
}

fn npu(accelerator: Accelerator) -> EthosU {
    npu_with(accelerator, |_| ())
}

fn all_npus() -> &'static [EthosU] {
    static ALL: std::sync::OnceLock<Vec<EthosU>> = std::sync::OnceLock::new();
    ALL.get_or_init(|| Accelerator::ALL.iter().copied().map(npu).collect())
}

/// Within 5% of Vela's figure.
fn is_near(ours: u64, vela: u64) -> bool {
    ours.abs_diff(vela) <= vela / 20
}
