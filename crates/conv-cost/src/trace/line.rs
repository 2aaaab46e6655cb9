//! One line of a trace: `t[TILE.CONTEXT]: SITE INSTRUCTION PIPELINE @ CYCLE`.

use super::cursor::{Cursor, Fault};
use super::label::{Label, Role};
use super::site::{Site, Sites, has_opcode};

/// A supervisor and six workers.
pub(super) const CONTEXTS: usize = 7;

#[derive(Clone, Copy, Debug)]
pub(super) struct Line {
    pub(super) tile: u16,
    pub(super) context: u8,
    /// A stall has the site of the next instruction.
    pub(super) site: Site,
    /// `None` for a stall.
    pub(super) instruction: Option<Instruction>,
    pub(super) cycle: u64,
}

/// An instruction, as far as it bears on stalls and loops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Instruction {
    /// Waits for the workers, or for other tiles.
    Sync,
    /// May jump to `target`. Only `br`, which has that in a register, `may_return` from a function.
    Branch { target: u64, may_return: bool },
    /// Runs the next `bytes` of code `times` times.
    Repeat { times: u32, bytes: u64 },
    /// May end the worker.
    Exit,
    /// `call`, `put`, `uput` or `get`, which holds the pipeline up.
    Slow,
    #[default]
    Plain,
}

impl Instruction {
    /// Whether stalls after this instruction are its own doing, and not the next one's.
    pub(super) fn owns_stalls(self) -> bool {
        matches!(self, Self::Sync | Self::Branch { .. } | Self::Slow)
    }
}

impl Line {
    /// Reads a line without its newline. The program's own output, and lines of tiles that are not
    /// below `tile_limit`, are `Ok(None)`.
    #[inline]
    pub(super) fn parse<'a>(
        text: &'a [u8],
        tile_limit: Option<u32>,
        sites: &mut Sites,
    ) -> Result<Option<Self>, Fault<'a>> {
        let mut rest = Cursor(text.trim_ascii());
        if rest.literal(b"t[").is_none() {
            return Ok(None);
        }
        let tile = rest.expect("a tile from 0 to 65535", tile)?;
        if tile_limit.is_some_and(|limit| u32::from(tile) >= limit) {
            return Ok(None);
        }
        Ok(Some(Self {
            tile,
            context: rest.expect("`.CONTEXT]:` with a context from 0 to 6", context)?,
            site: sites.read(&mut rest)?,
            cycle: rest.expect("`INSTRUCTION PIPELINE @ CYCLE`", take_ending)?,
            instruction: instruction(rest.0)?,
        }))
    }

    /// The line's label, if the line is at its offset 0.
    pub(super) fn entry(&self) -> Option<Label> {
        self.site.at_label.then_some(self.site.label)
    }

    pub(super) fn enters_vertex(&self) -> bool {
        self.entry().is_some_and(|label| label.role == Role::Vertex)
    }
}

#[inline]
fn tile(rest: &mut Cursor<'_>) -> Option<u16> {
    rest.number::<10>()?.try_into().ok()
}

#[inline]
fn context(rest: &mut Cursor<'_>) -> Option<u8> {
    let [b'.', digit @ b'0'..=b'6', b']', b':', after @ ..] = rest.0 else {
        return None;
    };
    rest.0 = after;
    Some(digit - b'0')
}

/// Takes `PIPELINE @ CYCLE` off the end, which leaves the instruction.
#[inline]
fn take_ending(rest: &mut Cursor<'_>) -> Option<u64> {
    let (before, cycle) = rest
        .0
        .split_at(rest.0.iter().rposition(|&byte| byte == b'@')?);
    let [instruction @ .., b' ' | b'\t', b'a'..=b'z'] = before.trim_ascii_end() else {
        return None;
    };
    rest.0 = instruction.trim_ascii_start();
    Cursor(cycle[1..].trim_ascii_start()).last_number::<10>()
}

#[inline]
fn instruction(text: &[u8]) -> Result<Option<Instruction>, Fault<'_>> {
    let fault = |expected| Fault {
        expected,
        found: text,
    };
    if has_opcode(text) {
        return Err(fault("one instruction on a line"));
    }
    Ok(Some(match text {
        [] => return Err(fault("an instruction or `-`")),
        [b'-', ..] => return Ok(None),
        [b'b', b'r', ..] => {
            branch(text).ok_or(fault("a branch that ends in its target's address"))?
        }
        [b'e', b'x', b'i', b't', ..] => Instruction::Exit,
        _ if is(text, b"rpt") => repeat(text).ok_or(fault("`rpt COUNT, SIZE`"))?,
        _ if is(text, b"sync") => Instruction::Sync,
        _ if is(text, b"call") || is(text, b"get") || is(text, b"put") || is(text, b"uput") => {
            Instruction::Slow
        }
        _ => Instruction::Plain,
    }))
}

/// Whether `mnemonic` is the first word of `instruction`.
#[inline]
fn is<const N: usize>(instruction: &[u8], mnemonic: &[u8; N]) -> bool {
    let after = instruction.strip_prefix(mnemonic);
    after.is_some_and(|after| after.first().is_none_or(u8::is_ascii_whitespace))
}

fn branch(instruction: &[u8]) -> Option<Instruction> {
    let target = operands(instruction)?.next_back()??;
    let may_return = is(instruction, b"br");
    Some(Instruction::Branch { target, may_return })
}

fn repeat(instruction: &[u8]) -> Option<Instruction> {
    const BUNDLE_BYTES: u64 = 8;
    let mut operands = operands(instruction)?;
    let times = operands.next()??.try_into().ok()?;
    let bundles = operands.next()?? / BUNDLE_BYTES + 1;
    let bytes = bundles.checked_mul(BUNDLE_BYTES)?;
    Some(Instruction::Repeat { times, bytes })
}

/// The value of each operand that is written `0x10`, `16` or `$m4 [ 0x10 ]`.
fn operands(instruction: &[u8]) -> Option<impl DoubleEndedIterator<Item = Option<u64>>> {
    let operands = &instruction[instruction.iter().position(u8::is_ascii_whitespace)?..];
    Some(operands.split(|&byte| byte == b',').map(|operand| {
        let number = match operand.trim_ascii() {
            [b'$', register @ .., b']'] => register.splitn(2, |&byte| byte == b'[').nth(1)?,
            number => number,
        };
        match number.trim_ascii() {
            [b'0', b'x', digits @ ..] => Cursor(digits).last_number::<16>(),
            digits => Cursor(digits).last_number::<10>(),
        }
    }))
}
