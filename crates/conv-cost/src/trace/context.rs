//! Charging one context's lines to its loops.

use alloc::vec::Vec;

use super::label::{Label, Labels, Name, Role};
use super::line::{Instruction, Line};
use super::nest::Nest;
use super::{ContextReport, Counters, LoopReport};
use crate::Error;

/// The most loops that a context may have, or have open. PopLibs' deepest vertex has eight.
const MAX_LOOPS: usize = 256;

/// So many stalls in a row mean that an instruction waited for a register.
const BUBBLE_STALLS: u64 = 6;

#[derive(Debug)]
struct Row {
    name: Name,
    counters: Counters,
    count: u64,
}

impl Row {
    fn new(name: Name) -> Self {
        Self {
            name,
            counters: Counters::default(),
            count: 0,
        }
    }
}

/// The last instruction that a context executed, or the last pair that it issued together.
#[derive(Debug, Default)]
struct Issue {
    /// Of a pair, the half that is not plain.
    instruction: Instruction,
    address: u64,
    cycle: Option<u64>,
    row: usize,
}

#[derive(Debug)]
pub(super) struct Context {
    /// The first label, which takes the lines outside any loop, and then the loops.
    rows: Vec<Row>,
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
            rows: alloc::vec![Row::new(first_label.name)],
            nest: Nest::default(),
            last: Issue::default(),
            arrived: false,
            stalls_in_a_row: 0,
            bubbles: 0,
        }
    }

    /// Forgets any loop that the last vertex run left open.
    pub(super) fn start_run(&mut self) {
        self.nest.clear();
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
        if let Instruction::Branch { target } = self.last.instruction {
            self.nest.branch(line.site.address, target);
        }
        self.last.address = line.site.address;
        self.last.cycle = Some(line.cycle);
        self.last.row = self.nest.row().unwrap_or(0);
        self.arrived = false;
        self.stalls_in_a_row = 0;

        if let Some(label) = line.entry() {
            self.count_entry(label);
        }
        let counters = &mut self.rows[self.last.row].counters;
        match cycles {
            0 => counters.bundles += 1,
            _ => counters.instructions += 1,
        }
        Ok(counters)
    }

    fn stall(&mut self, line: &Line, cycles: u64) -> Result<&mut Counters, Error> {
        let row = if self.last.instruction.owns_stalls() {
            self.last.row
        } else {
            self.arrive(line)?;
            self.nest.row().unwrap_or(0)
        };
        let counters = &mut self.rows[row].counters;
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
            }) => self.enter(name, address),
            _ => Ok(()),
        }
    }

    fn enter(&mut self, name: Name, head: u64) -> Result<(), Error> {
        let known = self.rows.iter().position(|row| row.name == name);
        let row = known.unwrap_or_else(|| {
            self.rows.push(Row::new(name));
            self.rows.len() - 1
        });
        self.nest.enter(row, head);
        if row.max(self.nest.depth()) > MAX_LOOPS {
            let expected = format_args!("at most {MAX_LOOPS} loops in a context");
            return Err(Error::expected(expected, "more"));
        }
        if let Instruction::Repeat {
            times: times @ 1..,
            bytes,
        } = self.last.instruction
        {
            self.nest.repeat(bytes);
            self.rows[row].count = self.rows[row].count.saturating_add(times.into());
        }
        Ok(())
    }

    /// Counts an instruction at offset 0 of `label`, unless an `rpt` has counted it in advance.
    fn count_entry(&mut self, label: Label) {
        let row = match label.role {
            Role::Loop if self.nest.is_repeating() => return,
            Role::Loop => &mut self.rows[self.last.row],
            Role::Vertex | Role::Other => &mut self.rows[0],
        };
        row.count = row.count.saturating_add((row.name == label.name).into());
    }

    pub(super) fn report(self, context: u8, labels: &Labels) -> ContextReport {
        let loops = self.rows.iter().map(|row| LoopReport {
            name: labels.text(row.name).into(),
            counters: row.counters,
            count: row.count,
        });
        ContextReport {
            context,
            counters: Counters::sum(self.rows.iter().map(|row| row.counters)),
            bubbles: self.bubbles,
            loops: loops.collect(),
        }
    }
}
