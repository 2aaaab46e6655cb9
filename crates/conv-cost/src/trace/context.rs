//! Sorting one context's lines into columns.

use super::label::{Label, Labels, Role};
use super::line::{Instruction, Line};
use super::nest::Nest;
use super::{ContextReport, Counters};
use crate::Error;

/// So many stalls in a row mean that an instruction waited for a register.
const BUBBLE_STALLS: u64 = 6;

/// The last instruction that a context executed, or the last pair that it issued together.
#[derive(Debug, Default)]
struct Issue {
    /// If two instructions issue together, this is the one that is not plain.
    instruction: Instruction,
    address: u64,
    cycle: Option<u64>,
}

#[derive(Debug)]
pub(super) struct Context {
    nest: Nest,
    last: Issue,
    /// Whether `nest` has been moved on from `last` to the next instruction.
    arrived: bool,
    stalls_in_a_row: u64,
    bubbles: u64,
}

impl Context {
    pub(super) fn new(first_label: Label) -> Self {
        Self {
            nest: Nest::new(first_label),
            last: Issue::default(),
            arrived: false,
            stalls_in_a_row: 0,
            bubbles: 0,
        }
    }

    /// Forgets any loop that the last vertex run left open, and its last instruction.
    pub(super) fn start_run(&mut self) {
        self.nest.clear();
        self.last = Issue::default();
        self.arrived = false;
        self.stalls_in_a_row = 0;
    }

    /// Counts a line that cost so many `cycles`.
    #[inline]
    pub(super) fn add(&mut self, line: &Line, cycles: u64, overlaps: bool) -> Result<(), Error> {
        let counters = match line.instruction {
            Some(instruction) => self.execute(instruction, line, cycles)?,
            None => self.stall(line, cycles)?,
        };
        counters.cycles += cycles;
        counters.overlap += u64::from(overlaps);
        Ok(())
    }

    #[inline]
    fn execute(
        &mut self,
        instruction: Instruction,
        line: &Line,
        cycles: u64,
    ) -> Result<&mut Counters, Error> {
        let is_paired = self.last.cycle == Some(line.cycle);
        if !is_paired {
            self.arrive(line)?;
        }
        if !is_paired || instruction != Instruction::Plain {
            self.last.instruction = instruction;
        }
        if let Instruction::Branch { target, may_return } = self.last.instruction {
            self.nest.branch(line.site.address, target, may_return);
        }
        self.last.address = line.site.address;
        self.last.cycle = Some(line.cycle);
        self.arrived = false;
        self.stalls_in_a_row = 0;

        if let Some(label) = line.entry() {
            self.nest.count_entry(label);
        }
        let counters = self.nest.counters();
        match cycles {
            0 => counters.bundles += 1,
            _ => counters.instructions += 1,
        }
        Ok(counters)
    }

    fn stall(&mut self, line: &Line, cycles: u64) -> Result<&mut Counters, Error> {
        if !self.last.instruction.owns_stalls() {
            self.arrive(line)?;
        }
        let counters = self.nest.counters();
        if self.last.instruction == Instruction::Sync {
            counters.syncs += cycles;
        } else {
            counters.stalls += cycles;
            self.stalls_in_a_row += 1;
            self.bubbles += u64::from(self.stalls_in_a_row == BUBBLE_STALLS);
        }
        Ok(counters)
    }

    /// Closes and opens loops on the way to the next instruction, unless a stall has done so.
    #[inline]
    fn arrive(&mut self, line: &Line) -> Result<(), Error> {
        if core::mem::replace(&mut self.arrived, true) {
            return Ok(());
        }
        let address = line.site.address;
        self.nest
            .advance(self.last.instruction, self.last.address, address);
        match line.entry() {
            Some(Label {
                role: Role::Loop,
                name,
            }) => self.nest.enter(name, address, self.last.instruction),
            _ => Ok(()),
        }
    }

    pub(super) fn report(self, context: u8, labels: &Labels) -> ContextReport {
        let loops = self.nest.report(labels);
        ContextReport {
            context,
            counters: Counters::sum(loops.iter().map(|row| row.counters)),
            bubbles: self.bubbles,
            loops,
        }
    }
}
