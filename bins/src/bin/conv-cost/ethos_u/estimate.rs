//! `estimate`

use accelkit::output::{self, Format};
use accelkit::setup::Names;
use anyhow::Result;
use clap::{Args, ValueEnum};
use conv_cost::ethos_u::{BlockCache, Context, EthosU, Placement, Weights};
use conv_cost::{DataType, Estimate};
use serde::Serialize;

use super::DISCLAIMER;
use crate::{args, explain};

#[derive(Args)]
#[command(next_help_heading = "Ethos-U")]
pub(crate) struct ContextFlags {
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
    fn context(&self) -> Result<Context> {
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

pub(crate) fn estimate(args: args::Estimate, format: Format) -> Result<()> {
    #[derive(Serialize)]
    struct Json<'a> {
        #[serde(flatten)]
        names: Names<'a>,
        #[serde(flatten)]
        estimate: Estimate,
    }

    let mut options = args.setup.load()?;
    options.accelerator = Some(args.target);
    let setup = super::load(&options)?;
    let (layer, context) = (args.layer.layer(DataType::Int8)?, args.context.context()?);
    let estimate =
        EthosU::as_given(&setup).estimate_in(&layer, &context, &mut BlockCache::default())?;

    explain::warn_if_unvalidated(estimate.unvalidated);
    let names = Names::from(&setup);
    match format {
        Format::Json => output::print_json(&Json { names, estimate }),
        Format::Text => {
            let text = explain::text(&estimate, "of SRAM");
            output::print(format_args!("{names}\n\n{text}{DISCLAIMER}"))
        }
    }
}
