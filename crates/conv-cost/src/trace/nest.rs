//! Which loops a context is in, worked out from the addresses that it passes through.
//!
//! Register values are never interpreted: a branch was taken if the next address is its target.

use alloc::vec::Vec;

use super::line::Instruction;

/// The length of an instruction.
const INSTRUCTION_BYTES: u64 = 4;

#[derive(Clone, Copy, Debug)]
struct Loop {
    /// The row that its lines are charged to.
    row: usize,
    head: u64,
    /// The last address of its body, once a branch back or an `rpt` has shown it.
    tail: Option<u64>,
    /// Whether `rpt` drives it, so that it has no branch back.
    repeated: bool,
}

impl Loop {
    fn contains(&self, address: u64) -> bool {
        (self.head..=self.tail.unwrap_or(u64::MAX)).contains(&address)
    }
}

/// The stack of open loops, innermost last. No head is in it twice.
#[derive(Debug, Default)]
pub(super) struct Nest(Vec<Loop>);

impl Nest {
    pub(super) fn depth(&self) -> usize {
        self.0.len()
    }

    /// The row of the innermost open loop.
    pub(super) fn row(&self) -> Option<usize> {
        self.0.last().map(|open| open.row)
    }

    /// Whether the innermost open loop is the body of an `rpt`.
    pub(super) fn is_repeating(&self) -> bool {
        self.0.last().is_some_and(|open| open.repeated)
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    /// Passes the head of a loop, which opens it unless it is open.
    pub(super) fn enter(&mut self, row: usize, head: u64) {
        match self.find(head) {
            Some(depth) => self.0.truncate(depth + 1),
            None => self.0.push(Loop {
                row,
                head,
                tail: None,
                repeated: false,
            }),
        }
    }

    /// Makes the loop just entered the body of an `rpt`, so many bytes long.
    pub(super) fn repeat(&mut self, bytes: u64) {
        if let Some(body) = self.0.last_mut() {
            body.tail = Some(body.head.saturating_add(bytes - 1));
            body.repeated = true;
        }
    }

    /// Meets a branch at `address`. One that aims at an open loop's head is part of that loop.
    pub(super) fn branch(&mut self, address: u64, target: u64) {
        if let Some(depth) = self.find(target) {
            self.0.truncate(depth + 1);
            let open = &mut self.0[depth];
            open.tail = open.tail.max(Some(address));
        }
    }

    /// Closes the loops that are left by going to `to` after `last`, an instruction or bundle that
    /// ends at `from`.
    #[inline]
    pub(super) fn advance(&mut self, last: Instruction, from: u64, to: u64) {
        let is_left = |open: &Loop| match last {
            // Falling through the branch back, or jumping out. Branches of a function that the
            // loop has called start outside it.
            Instruction::Branch { target } if to == target || target == open.head => {
                open.contains(from) && !open.contains(to)
            }
            Instruction::Exit => to.wrapping_sub(from) != INSTRUCTION_BYTES,
            _ => open.repeated && !open.contains(to),
        };
        while self.0.last().is_some_and(is_left) {
            self.0.pop();
        }
    }

    fn find(&self, head: u64) -> Option<usize> {
        self.0.iter().rposition(|open| open.head == head)
    }
}
