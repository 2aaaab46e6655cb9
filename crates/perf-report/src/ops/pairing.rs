//! Matching each op with the same op on the other devices.
//!
//! Devices run nearly the same sequence, so they are aligned as two texts are by `diff`. An op that
//! only some of them run then leaves the rest in step.

use super::align::align;
use super::columns::Op;

const COLLECTIVES: [&str; 3] = ["AllGather", "ReduceScatter", "AllReduce"];

/// One op on all the devices so far.
#[derive(Clone, Copy)]
struct Paired {
    op: Op,
    /// How many of them have a sound time for it.
    sound: u32,
}

/// One sequence of ops for all `devices`, which come in the order of their ids.
pub(super) fn pair(
    devices: impl Iterator<Item = Vec<Op>>,
    names: &[String],
) -> impl Iterator<Item = Op> {
    let is_collective = |name: &String| COLLECTIVES.iter().any(|part| name.contains(part));
    let collective: Vec<bool> = names.iter().map(is_collective).collect();
    let paired = devices.fold(Vec::new(), |paired, ops| join(paired, ops, &collective));
    paired.into_iter().map(|paired| paired.op)
}

fn join(paired: Vec<Paired>, ops: Vec<Op>, collective: &[bool]) -> Vec<Paired> {
    let left: Vec<_> = paired.iter().map(|paired| paired.op.name).collect();
    let right: Vec<_> = ops.iter().map(|op| op.name).collect();
    let pairs = align(&left, &right, collective.len());

    let mut joined = Vec::with_capacity(paired.len() + ops.len() - pairs.len());
    let (mut next_paired, mut next_op) = (0, 0);
    for (left, right) in pairs {
        joined.extend(&paired[next_paired..left]);
        joined.extend(ops[next_op..right].iter().copied().map(Paired::from));
        let (mut both, op) = (paired[left], ops[right]);
        both.absorb(op, collective[op.name as usize]);
        joined.push(both);
        (next_paired, next_op) = (left + 1, right + 1);
    }
    joined.extend(&paired[next_paired..]);
    joined.extend(ops[next_op..].iter().copied().map(Paired::from));
    joined
}

impl From<Op> for Paired {
    fn from(op: Op) -> Self {
        Self {
            op,
            sound: op.is_sound.into(),
        }
    }
}

impl Paired {
    /// The devices of a collective wait for one another, so its slowest says little about it.
    fn absorb(&mut self, op: Op, is_collective: bool) {
        if !op.is_sound {
            return;
        }
        self.sound += 1;
        if is_collective && self.op.is_sound {
            self.op.kernel_ns += (op.kernel_ns - self.op.kernel_ns) / f64::from(self.sound);
        } else if !self.op.is_sound || op.kernel_ns > self.op.kernel_ns {
            self.op = op;
        }
    }
}
