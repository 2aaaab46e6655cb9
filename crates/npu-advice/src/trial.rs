//! Costs ideas, and makes advice of those that help.

use conv_cost::ethos_u::{BlockCache, Network};
use npu_config::Setup;

use crate::costing::Cost;
use crate::idea::Idea;
use crate::wording::size;
use crate::{Advice, Change, Code, Figures, Needs, Saving};

/// The layers of all trials together, which bounds the time and the memory for a long model.
const MOST_LAYERS: usize = 100_000;
const LEAST_TRIALS: usize = 4;

pub(crate) struct Trials<'a> {
    network: &'a Network,
    setup: &'a Setup,
    now: &'a Cost,
    cache: BlockCache,
    left: usize,
    /// How many remedies were not costed, since no trial was left.
    pub(crate) untried: usize,
}

impl<'a> Trials<'a> {
    pub(crate) fn new(
        network: &'a Network,
        setup: &'a Setup,
        now: &'a Cost,
        cache: BlockCache,
    ) -> Self {
        let left = (MOST_LAYERS / now.layer_cycles.len().max(1)).max(LEAST_TRIALS);
        Self {
            network,
            setup,
            now,
            cache,
            left,
            untried: 0,
        }
    }

    /// The advice that comes of `idea`, if any does.
    pub(crate) fn judge(&mut self, idea: Idea<'_>) -> Option<Advice> {
        let mut helpful = Vec::new();
        for remedy in idea.remedies {
            if self.left == 0 {
                self.untried += 1;
                continue;
            }
            self.left -= 1;
            let Some((after, change)) = (remedy.make)().and_then(|it| Some((self.cost(&it)?, it)))
            else {
                continue;
            };
            let saves = self.now.saving(&after);
            let helps = match idea.code {
                Code::CpuOperator => saves.cpu_operators > 0,
                Code::PeakTensor | Code::LessSram => {
                    saves.sram_bytes > 0 && saves.cpu_operators >= 0
                }
                _ => self.now.is_bettered_by(&saves),
            };
            if helps && (after.refusal.is_none() || self.now.refusal.is_some()) {
                let text = remedy.text + &memories(&change, &self.now.figures, &after.figures);
                helpful.push((text, remedy.needs, saves, Some(change)));
                if idea.takes_first {
                    break;
                }
            }
        }
        let rank = |needs: Needs, saves: &Saving| (-saves.cpu_operators, needs, -saves.cycles);
        let best = helpful
            .into_iter()
            .min_by_key(|(_, needs, saves, _)| rank(*needs, saves));
        let uncosted = |(text, needs)| (text, needs, Saving::default(), None);
        let (text, needs, saves, change) = best.or_else(|| idea.otherwise.map(uncosted))?;
        Some(Advice {
            code: idea.code,
            layers: idea.layers,
            message: format!("{} {text}{}{}", idea.finding, needs.sentence(), idea.aside),
            needs,
            saves,
            change,
        })
    }

    fn cost(&mut self, change: &Change) -> Option<Cost> {
        Some(match change {
            Change::Model(graph) => Cost::of(
                &Network::new(graph.clone()).ok()?,
                self.setup,
                &mut self.cache,
            ),
            Change::Setup(setup) => Cost::of(self.network, setup, &mut self.cache),
        })
    }
}

/// What another setup needs of each memory, and what it needs of DRAM if any change takes more.
fn memories(change: &Change, before: &Figures, after: &Figures) -> String {
    let [sram, dram] = [after.sram_bytes, after.dram_bytes].map(size);
    match change {
        Change::Setup(_) if after.dram_bytes == 0 => format!(" That takes {sram} of SRAM."),
        Change::Setup(_) => format!(" That takes {sram} of SRAM and {dram} of DRAM."),
        Change::Model(_) if after.dram_bytes > before.dram_bytes + before.dram_bytes / 10 => {
            format!(
                " That takes {dram} of DRAM in place of {}.",
                size(before.dram_bytes)
            )
        }
        Change::Model(_) => String::new(),
    }
}
