//! Which loops a context is in, worked out from the addresses that it passes through.
//!
//! Register values are never interpreted: a branch was taken if the next address is its target.
//!
//! A trace does not say where a loop ends, so it is taken to end at the furthest branch back that
//! has been met. Another may follow. The lines after a loop are therefore kept apart until it is
//! clear whether they belong to it or to what surrounds it.

use core::mem;

use super::label::{Label, Labels, Name, Role};
use super::line::Instruction;
use super::{Counters, LoopReport};
use crate::Error;
use crate::prelude::*;

/// The length of an instruction.
const INSTRUCTION_BYTES: u64 = 4;

/// The most loops that a context may have. PopLibs' deepest vertex has eight.
const MAX_LOOPS: usize = 256;

/// What is charged to the loops of one name.
#[derive(Debug)]
struct Row {
    name: Name,
    counters: Counters,
    count: u64,
    /// What is known of the last such loop to branch back, for the next time that it opens.
    body: Option<Body>,
}

impl Row {
    fn new(name: Name) -> Self {
        Self {
            name,
            counters: Counters::default(),
            count: 0,
            body: None,
        }
    }
}

/// The addresses of a loop.
#[derive(Clone, Copy, Debug)]
struct Body {
    head: u64,
    /// The last one, once a branch back or an `rpt` has shown it.
    tail: Option<u64>,
}

impl Body {
    fn contains(self, address: u64) -> bool {
        (self.head..=self.tail.unwrap_or(u64::MAX)).contains(&address)
    }
}

#[derive(Debug)]
struct Loop {
    row: usize,
    body: Body,
    state: State,
}

#[derive(Debug)]
enum State {
    Open,
    /// Open, and driven by `rpt`, so that it has no branch back.
    Repeating,
    /// Left, as far as is known, with the lines since then that no row has yet.
    Left(Counters),
}

impl Loop {
    fn is_open(&self) -> bool {
        !matches!(self.state, State::Left(_))
    }
}

#[derive(Debug)]
pub(super) struct Nest {
    /// The first label, which takes the lines outside any loop, and then the loops.
    rows: Vec<Row>,
    /// The loops that are open or may yet prove to be, in the order entered. No head is here twice.
    stack: Vec<Loop>,
}

impl Nest {
    pub(super) fn new(first_label: Label) -> Self {
        Self {
            rows: vec![Row::new(first_label.name)],
            stack: Vec::new(),
        }
    }

    /// Where the current line is counted.
    #[inline]
    pub(super) fn counters(&mut self) -> &mut Counters {
        self.counters_below(self.stack.len())
    }

    /// Closes every loop for good.
    pub(super) fn clear(&mut self) {
        self.truncate(0);
    }

    /// Passes the head of a loop after the instruction `last`, which opens it unless it is open.
    pub(super) fn enter(&mut self, name: Name, head: u64, last: Instruction) -> Result<(), Error> {
        match self.find(head) {
            Some(depth) if self.stack[depth].is_open() => {
                self.truncate(depth + 1);
                return Ok(());
            }
            Some(depth) => self.remove(depth),
            None => {}
        }
        let known = self.rows.iter().position(|row| row.name == name);
        let index = known.unwrap_or(self.rows.len());
        if index.max(self.stack.len() + 1) > MAX_LOOPS {
            let expected = format_args!("at most {MAX_LOOPS} loops in a context");
            return Err(Error::expected(expected, "more"));
        }
        if known.is_none() {
            self.rows.push(Row::new(name));
        }

        let row = &mut self.rows[index];
        let (state, tail) = match last {
            Instruction::Repeat { times, bytes } if times > 0 => {
                row.count = row.count.saturating_add(times.into());
                (State::Repeating, Some(head.saturating_add(bytes - 1)))
            }
            _ => {
                let same_loop = row.body.filter(|body| body.head == head);
                (State::Open, same_loop.and_then(|body| body.tail))
            }
        };
        self.stack.push(Loop {
            row: index,
            body: Body { head, tail },
            state,
        });
        Ok(())
    }

    /// Counts an instruction at offset 0 of `label`, unless an `rpt` has counted it in advance.
    pub(super) fn count_entry(&mut self, label: Label) {
        let row = match (label.role, self.stack.last()) {
            (Role::Loop, Some(top)) if matches!(top.state, State::Open) => top.row,
            (Role::Loop, _) => return,
            (Role::Vertex | Role::Other, _) => 0,
        };
        let row = &mut self.rows[row];
        row.count = row.count.saturating_add((row.name == label.name).into());
    }

    /// Meets a branch at `address`. One that aims back at a loop's head is part of that loop, and
    /// so is all that ran since the loop seemed to end. A function's return proves no such thing.
    pub(super) fn branch(&mut self, address: u64, target: u64, may_return: bool) {
        let Some(depth) = self.find(target) else {
            return;
        };
        if address < target || (may_return && !self.stack[depth].is_open()) {
            return;
        }
        while let Some(inner) = self.innermost().filter(|&inner| inner > depth) {
            self.leave(inner);
        }
        self.claim(depth);
        let own = &mut self.stack[depth];
        own.state = State::Open;
        own.body.tail = own.body.tail.max(Some(address));
        self.rows[own.row].body = Some(own.body);
    }

    /// Leaves the loops that end by going to `to` after `last`, an instruction or bundle that ends
    /// at `from`.
    #[inline]
    pub(super) fn advance(&mut self, last: Instruction, from: u64, to: u64) {
        match last {
            Instruction::Branch { target, .. } => self.follow_branch(from, target, to),
            Instruction::Exit if to.wrapping_sub(from) != INSTRUCTION_BYTES => self.clear(),
            _ => {
                let is_done = |top: &mut Loop| {
                    matches!(top.state, State::Repeating) && !top.body.contains(to)
                };
                self.stack.pop_if(is_done);
            }
        }
    }

    pub(super) fn report(mut self, labels: &Labels) -> Vec<LoopReport> {
        self.clear();
        let rows = self.rows.iter().map(|row| LoopReport {
            name: labels.text(row.name).into(),
            counters: row.counters,
            count: row.count,
        });
        rows.collect()
    }

    fn follow_branch(&mut self, from: u64, target: u64, to: u64) {
        // Jumping out, or falling through the branch back. Branches of a function that the loop has
        // called start outside it.
        let leaves = |body: Body| {
            (to == target || target == body.head) && body.contains(from) && !body.contains(to)
        };
        while let Some(depth) = self.innermost()
            && leaves(self.stack[depth].body)
        {
            self.leave(depth);
        }
        // Whatever jumps back over a loop's head surrounds that loop.
        while let Some(top) = self.stack.last()
            && !top.is_open()
            && to < top.body.head
            && top.body.head <= from
        {
            self.remove(self.stack.len() - 1);
        }
    }

    fn leave(&mut self, depth: usize) {
        self.claim(depth);
        self.stack[depth].state = State::Left(Counters::default());
    }

    /// Charges the loop at `depth` with the lines that are kept apart from there up.
    fn claim(&mut self, depth: usize) {
        let row = &mut self.rows[self.stack[depth].row];
        for each in &mut self.stack[depth..] {
            if let State::Left(since) = &mut each.state {
                row.counters.add(mem::take(since));
            }
        }
    }

    /// Closes a loop for good, so that the lines after it go to what surrounds it.
    fn remove(&mut self, depth: usize) {
        if let State::Left(since) = self.stack.remove(depth).state {
            self.counters_below(depth).add(since);
        }
    }

    fn truncate(&mut self, length: usize) {
        (length..self.stack.len())
            .rev()
            .for_each(|depth| self.remove(depth));
    }

    #[inline]
    fn counters_below(&mut self, depth: usize) -> &mut Counters {
        match self.stack[..depth].last_mut() {
            Some(Loop {
                state: State::Left(since),
                ..
            }) => since,
            Some(open) => &mut self.rows[open.row].counters,
            None => &mut self.rows[0].counters,
        }
    }

    fn innermost(&self) -> Option<usize> {
        self.stack.iter().rposition(Loop::is_open)
    }

    fn find(&self, head: u64) -> Option<usize> {
        self.stack.iter().rposition(|each| each.body.head == head)
    }
}
