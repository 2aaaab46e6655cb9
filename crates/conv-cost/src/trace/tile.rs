//! One tile's clock and vertex runs.

use super::context::Context;
use super::label::{Label, Labels, Role};
use super::line::{CONTEXTS, Line};
use super::{Activity, TileReport};
use crate::Error;

#[derive(Debug, Default)]
pub(super) struct Tile {
    contexts: [Option<Context>; CONTEXTS],
    /// The cycle and the context of the previous line.
    cycle: Option<u64>,
    context: u8,
    /// The vertex runs that have started, counted or not.
    runs: u64,
    /// The lines before the first run.
    start_up_lines: u64,
}

impl Tile {
    /// The cycles that `line` costs, or `None` if it turns the clock back.
    ///
    /// The entry of a vertex costs 1, so that the time since the last run is in no figure.
    #[inline]
    pub(super) fn cost(&self, line: &Line<'_>, label: Option<Label>) -> Option<u64> {
        match self.cycle {
            Some(previous) if !is_vertex(label) => line.cycle.checked_sub(previous),
            _ => Some(1),
        }
    }

    /// Counts a line that costs so many `cycles`, unless it is past the runs that are wanted.
    #[inline]
    pub(super) fn add(
        &mut self,
        line: &Line<'_>,
        label: Option<Label>,
        cycles: u64,
        all_splits: bool,
        labels: &mut Labels,
    ) -> Result<(), Error> {
        if is_vertex(label) && line.instruction.is_some() {
            self.start_run();
        }
        self.cycle = Some(line.cycle);
        if self.runs > 1 && !all_splits {
            return Ok(());
        }
        self.start_up_lines += u64::from(self.runs == 0);
        let overlaps = core::mem::replace(&mut self.context, line.context) != line.context;
        let context = match &mut self.contexts[usize::from(line.context)] {
            Some(context) => context,
            unseen => unseen.insert(Context::new(labels.get(line.label)?)),
        };
        context.add(line, label, cycles, overlaps)
    }

    fn start_run(&mut self) {
        if self.runs == 0 {
            self.contexts = Default::default();
            self.context = 0;
        }
        self.runs += 1;
        self.contexts
            .iter_mut()
            .flatten()
            .for_each(Context::start_run);
    }

    /// The lines that the first run displaced, or `None` if there was no run.
    pub(super) fn start_up_lines(&self) -> Option<u64> {
        (self.runs > 0).then_some(self.start_up_lines)
    }

    pub(super) fn report(self, tile: u32, all_splits: bool, labels: &Labels) -> TileReport {
        let contexts = (0..).zip(self.contexts);
        let contexts = contexts.filter_map(|(id, context)| Some(context?.report(id, labels)));
        TileReport {
            tile,
            serial_splits: self.runs,
            activity: Activity {
                runs: if all_splits {
                    self.runs
                } else {
                    self.runs.min(1)
                },
                contexts: contexts.collect(),
            },
        }
    }
}

fn is_vertex(label: Option<Label>) -> bool {
    label.is_some_and(|label| label.role == Role::Vertex)
}
