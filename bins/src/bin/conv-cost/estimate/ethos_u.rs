//! The flags that say where a layer stands in an Ethos-U network.

use anyhow::Result;
use clap::{Args, ValueEnum};
use conv_cost::ethos_u::{Context, Placement, Weights};

#[derive(Args)]
#[command(next_help_heading = "Ethos-U")]
pub(super) struct ContextFlags {
    /// Where the layer stands in its network, which sets its tensors' layout and memory
    #[arg(long, value_enum, ignore_case = true, default_value_t)]
    position: Position,
    /// The entropy of the weights' bytes, which sets their compressed size
    #[arg(long, value_name = "BITS", default_value_t = Weights::TYPICAL_ENTROPY_BITS)]
    weight_entropy: f64,
    /// The share of the weights that is zero
    #[arg(long, value_name = "SHARE", default_value_t = Weights::TYPICAL_ZERO_SHARE)]
    weight_zeros: f64,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Position {
    #[default]
    Alone,
    First,
    Middle,
    Last,
}

impl ContextFlags {
    pub(super) fn context(&self) -> Result<Context> {
        let mut context = match self.position {
            Position::Alone | Position::First => Context::default(),
            Position::Middle | Position::Last => Context::inner(),
        };
        context.output = match self.position {
            Position::Alone | Position::Last => Placement::EXTERNAL,
            Position::First | Position::Middle => Placement::INTERNAL,
        };
        context.weights = Weights::new(self.weight_entropy, self.weight_zeros)?;
        Ok(context)
    }
}
