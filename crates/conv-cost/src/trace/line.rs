//! One line of a trace:
//! `t[TILE.CONTEXT]: 0xPC (0xOPCODE): LABEL + OFFSET: INSTRUCTION PIPELINE @ CYCLE`.

use alloc::string::String;

use memchr::memchr_iter;

use crate::Error;
use crate::error::quote;

/// A supervisor and six workers.
pub(super) const CONTEXTS: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Line<'a> {
    pub(super) tile: u16,
    pub(super) context: u8,
    pub(super) address: u64,
    pub(super) label: &'a [u8],
    /// Whether the offset from the label is 0.
    pub(super) at_label: bool,
    /// `None` for a stall, whose address is that of the next instruction.
    pub(super) instruction: Option<Instruction>,
    pub(super) cycle: u64,
}

/// An instruction, as far as it bears on stalls and loops.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Instruction {
    /// Waits for the workers, or for other tiles.
    Sync,
    /// May jump to `target`.
    Branch { target: u64 },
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

/// Why a line cannot be read. It borrows, as a damaged trace can have millions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fault<'a> {
    pub(super) expected: &'static str,
    pub(super) found: &'a [u8],
}

impl From<Fault<'_>> for Error {
    fn from(fault: Fault<'_>) -> Self {
        Self::expected(fault.expected, quote(&String::from_utf8_lossy(fault.found)))
    }
}

impl<'a> Line<'a> {
    /// Reads a line without its newline. Other output of the program is `Ok(None)`.
    #[inline]
    pub(super) fn parse(text: &'a [u8]) -> Result<Option<Self>, Fault<'a>> {
        let Some(rest) = text.trim_ascii().strip_prefix(b"t[") else {
            return Ok(None);
        };
        let mut rest = Cursor(rest);
        let tile = rest.expect("a tile from 0 to 65535", |rest| {
            rest.number::<10>()?.try_into().ok()
        })?;
        let context = rest.expect("`.CONTEXT]:` with a context from 0 to 6", |rest| {
            let context = rest.literal(b".")?.number::<10>()?;
            rest.literal(b"]:")?;
            (context < CONTEXTS as u64).then_some(context as u8)
        })?;
        let address = rest.expect("`0xADDRESS (0xOPCODE):`", |rest| {
            let address = rest.spaces().literal(b"0x")?.number::<16>()?;
            rest.spaces().literal(b"(0x")?.number::<16>()?;
            rest.literal(b"):").map(|_| address)
        })?;
        let (label, offset) = rest.expect("`LABEL + OFFSET:`", Cursor::place)?;
        let cycle = rest.expect("`INSTRUCTION PIPELINE @ CYCLE`", Cursor::take_ending)?;
        Ok(Some(Self {
            tile,
            context,
            address,
            label,
            at_label: offset == 0,
            instruction: instruction(rest.0)?,
            cycle,
        }))
    }
}

#[inline]
fn instruction(text: &[u8]) -> Result<Option<Instruction>, Fault<'_>> {
    let fault = |expected| Fault {
        expected,
        found: text,
    };
    // What follows a cut-off line lands in its operands, and brings an opcode's bracket along.
    if memchr_iter(b'(', text).any(|at| text[at..].starts_with(b"(0x")) {
        return Err(fault("one instruction on a line"));
    }
    let end = text.iter().position(u8::is_ascii_whitespace);
    let (mnemonic, operands) = text.split_at(end.unwrap_or(text.len()));
    let mut operands = operands.split(|&byte| byte == b',').map(value);
    Ok(Some(match mnemonic {
        b"" => return Err(fault("an instruction or `-`")),
        b"-" => return Ok(None),
        b"sync" => Instruction::Sync,
        b"call" | b"put" | b"uput" | b"get" => Instruction::Slow,
        b"rpt" => repeat(operands).ok_or(fault("`rpt COUNT, SIZE`"))?,
        [b'b', b'r', ..] => {
            let target = operands.next_back().flatten();
            let target = target.ok_or(fault("a branch that ends in its target's address"))?;
            Instruction::Branch { target }
        }
        [b'e', b'x', b'i', b't', ..] => Instruction::Exit,
        _ => Instruction::Plain,
    }))
}

fn repeat(mut operands: impl Iterator<Item = Option<u64>>) -> Option<Instruction> {
    const BUNDLE_BYTES: u64 = 8;
    let times = operands.next()??.try_into().ok()?;
    let bundles = operands.next()?? / BUNDLE_BYTES + 1;
    let bytes = bundles.checked_mul(BUNDLE_BYTES)?;
    Some(Instruction::Repeat { times, bytes })
}

/// The value of an operand: `0x10`, `16` or `$m4 [ 0x10 ]`.
fn value(operand: &[u8]) -> Option<u64> {
    let number = match operand.trim_ascii() {
        [b'$', register @ .., b']'] => register.splitn(2, |&byte| byte == b'[').nth(1)?,
        number => number,
    };
    match number.trim_ascii() {
        [b'0', b'x', digits @ ..] => whole::<16>(digits),
        digits => whole::<10>(digits),
    }
}

/// The number that all of `digits` spell.
#[inline]
fn whole<const RADIX: u8>(digits: &[u8]) -> Option<u64> {
    let mut rest = Cursor(digits);
    rest.number::<RADIX>().filter(|_| rest.0.is_empty())
}

/// Each byte's value as a hexadecimal digit, or 255.
const DIGITS: [u8; 256] = {
    let mut digits = [u8::MAX; 256];
    let mut byte = 0;
    while byte < digits.len() {
        if let Some(digit) = (byte as u8 as char).to_digit(16) {
            digits[byte] = digit as u8;
        }
        byte += 1;
    }
    digits
};

/// The unread part of a line.
struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    #[inline]
    fn expect<T>(
        &mut self,
        expected: &'static str,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T, Fault<'a>> {
        let found = self.0;
        read(self).ok_or_else(|| Fault {
            expected,
            found: found.trim_ascii(),
        })
    }

    #[inline]
    fn literal<const N: usize>(&mut self, text: &[u8; N]) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(text)?;
        Some(self)
    }

    #[inline]
    fn spaces(&mut self) -> &mut Self {
        self.0 = self.0.trim_ascii_start();
        self
    }

    /// A number of few enough digits that it cannot overflow.
    #[inline]
    fn number<const RADIX: u8>(&mut self) -> Option<u64> {
        let (mut number, mut length) = (0_u64, 0);
        for digit in self.0.iter().map(|&byte| DIGITS[usize::from(byte)]) {
            if digit >= RADIX {
                break;
            }
            number = number.wrapping_mul(RADIX.into()).wrapping_add(digit.into());
            length += 1;
        }
        self.0 = &self.0[length..];
        let most = const { u64::MAX.ilog(RADIX as u64) as usize };
        (1..=most).contains(&length).then_some(number)
    }

    /// `LABEL + OFFSET:`. A demangled label can hold spaces and plus signs of its own.
    #[inline]
    fn place(&mut self) -> Option<(&'a [u8], u64)> {
        let text = self.0;
        memchr_iter(b'+', text).find_map(|plus| {
            self.0 = &text[plus + 1..];
            let offset = self.spaces().number::<10>()?;
            self.literal(b":")?;
            Some((text[..plus].trim_ascii(), offset))
        })
    }

    /// Takes `PIPELINE @ CYCLE` off the end, which leaves the instruction.
    #[inline]
    fn take_ending(&mut self) -> Option<u64> {
        let at = self.0.iter().rposition(|&byte| byte == b'@')?;
        let cycle = whole::<10>(self.0[at + 1..].trim_ascii_start())?;
        let [instruction @ .., b' ' | b'\t', b'a'..=b'z'] = self.0[..at].trim_ascii_end() else {
            return None;
        };
        self.0 = instruction.trim_ascii();
        Some(cycle)
    }
}
