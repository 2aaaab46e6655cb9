//! What a deployed model takes beyond what the cost model counts.

use conv_cost::ethos_u::Network;
use conv_cost::nn_graph::Role;
use npu_config::Family;
use tflite_graph::Model;
use tflm_arena::Obstacle;

/// A .tosa file compiles to one operator. These are what TFLite Micro then needs for itself, and for
/// each input and output.
const ONE_OPERATOR_BYTES: u64 = 1024;
const END_BYTES: u64 = 256;

#[derive(Debug)]
pub(crate) struct Runtime {
    /// The best guess at TFLite Micro's part of the arena and a bound on it: without a U85, and with one.
    arena: [[u64; 2]; 2],
    /// What keeps TFLite Micro from running the model, likewise.
    obstacles: [Vec<Obstacle>; 2],
    /// The model's metadata, which Vela copies into its file.
    pub(crate) metadata_bytes: u64,
}

impl Runtime {
    pub(crate) fn of_tflite(model: &Model<'_>, network: &Network) -> Self {
        let on_cpu = [Family::U55, Family::U85].map(|family| network.on_cpu(family));
        Self {
            arena: on_cpu.each_ref().map(|it| tflm_arena::overhead(model, it)),
            obstacles: on_cpu.each_ref().map(|it| tflm_arena::obstacles(model, it)),
            metadata_bytes: model.metadata().iter().map(|it| it.data.len() as u64).sum(),
        }
    }

    pub(crate) fn of_tosa(network: &Network) -> Self {
        let graph = network.graph();
        let inputs = graph.tensors().iter().filter(|it| it.role == Role::Input);
        let ends = (inputs.count() + graph.outputs().len()) as u64;
        Self {
            arena: [[ONE_OPERATOR_BYTES + ends * END_BYTES; 2]; 2],
            obstacles: Default::default(),
            metadata_bytes: 0,
        }
    }

    pub(crate) fn obstacles(&self, family: Family) -> &[Obstacle] {
        &self.obstacles[usize::from(family == Family::U85)]
    }

    /// The least, the best guess and the most that the arena has beside Vela's plan.
    pub(crate) fn arena_bytes(&self, family: Family) -> [u64; 3] {
        let [guess, most] = self.arena[usize::from(family == Family::U85)];
        [
            guess.saturating_sub(most.saturating_sub(guess)),
            guess,
            most,
        ]
    }
}
