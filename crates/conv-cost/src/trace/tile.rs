//! One tile's clock and vertex runs.

use super::context::Context;
use super::label::Labels;
use super::line::{CONTEXTS, Line};
use super::{Activity, TileReport};
use crate::Error;

#[derive(Debug, Default)]
pub(super) struct Tile {
    contexts: [Option<Context>; CONTEXTS],
    /// The cycle and the context of the previous line.
    cycle: Option<u64>,
    context: u8,
    /// The vertex runs that have executed their first instruction, counted or not.
    runs: u64,
    /// Whether a further run has started, with stalls on its first instruction.
    entering: bool,
    /// The lines before the first run.
    start_up_lines: u64,
}

impl Tile {
    /// The cycles that `line` costs, or `None` if it turns the clock back.
    ///
    /// The entry of a vertex costs 1, so that the time since the last run is in no figure.
    #[inline]
    pub(super) fn cost(&self, line: &Line) -> Option<u64> {
        match self.cycle {
            Some(previous) if !line.enters_vertex() => line.cycle.checked_sub(previous),
            _ => Some(1),
        }
    }

    /// Counts a line that costs so many `cycles`, unless it is past the runs that are wanted.
    #[inline]
    pub(super) fn add(&mut self, line: &Line, cycles: u64, all_splits: bool) -> Result<(), Error> {
        if line.enters_vertex() {
            if !self.entering {
                self.start_run();
            }
            self.entering = line.instruction.is_none();
            self.runs += u64::from(!self.entering);
        }
        let started = self.runs + u64::from(self.entering);
        self.cycle = Some(line.cycle);
        if started > 1 && !all_splits {
            return Ok(());
        }
        self.start_up_lines += u64::from(started == 0);
        let overlaps = core::mem::replace(&mut self.context, line.context) != line.context;
        let context = &mut self.contexts[usize::from(line.context)];
        let context = context.get_or_insert_with(|| Context::new(line.site.label));
        context.add(line, cycles, overlaps)
    }

    fn start_run(&mut self) {
        if self.runs == 0 {
            self.contexts = Default::default();
            self.context = 0;
        }
        self.contexts
            .iter_mut()
            .flatten()
            .for_each(Context::start_run);
    }

    /// The lines that the first run displaced, or `None` if there was no run.
    pub(super) fn start_up_lines(&self) -> Option<u64> {
        (self.runs > 0 || self.entering).then_some(self.start_up_lines)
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
