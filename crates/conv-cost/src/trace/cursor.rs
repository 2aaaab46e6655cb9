//! The small steps that reading a line is made of.

use plain_text::excerpt;

use crate::Error;
use crate::prelude::*;

/// Why a line cannot be read. It borrows, as a damaged trace can have millions.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fault<'a> {
    pub(super) expected: &'static str,
    pub(super) found: &'a [u8],
}

impl From<Fault<'_>> for Error {
    fn from(fault: Fault<'_>) -> Self {
        let found = String::from_utf8_lossy(fault.found.trim_ascii());
        Self::expected(fault.expected, excerpt(&found))
    }
}

/// The unread part of a line.
pub(super) struct Cursor<'a>(pub(super) &'a [u8]);

impl<'a> Cursor<'a> {
    /// Runs `read`, and if it fails, says what was `expected` where it began.
    #[inline]
    pub(super) fn expect<T>(
        &mut self,
        expected: &'static str,
        read: impl FnOnce(&mut Self) -> Option<T>,
    ) -> Result<T, Fault<'a>> {
        let found = self.0;
        read(self).ok_or(Fault { expected, found })
    }

    #[inline]
    pub(super) fn literal<const N: usize>(&mut self, text: &[u8; N]) -> Option<&mut Self> {
        self.0 = self.0.strip_prefix(text)?;
        Some(self)
    }

    #[inline]
    pub(super) fn spaces(&mut self) -> &mut Self {
        self.0 = self.0.trim_ascii_start();
        self
    }

    /// A number of few enough digits that it cannot overflow.
    #[inline]
    pub(super) fn number<const RADIX: u32>(&mut self) -> Option<u64> {
        let (mut number, mut digits) = (0_u64, 0);
        while let [byte, rest @ ..] = self.0
            && let Some(digit) = char::from(*byte).to_digit(RADIX)
        {
            number = number.wrapping_mul(RADIX.into()).wrapping_add(digit.into());
            digits += 1;
            self.0 = rest;
        }
        let most = const { u64::MAX.ilog(RADIX as u64) };
        (1..=most).contains(&digits).then_some(number)
    }

    /// A number that is all that is left.
    #[inline]
    pub(super) fn last_number<const RADIX: u32>(mut self) -> Option<u64> {
        self.number::<RADIX>().filter(|_| self.0.is_empty())
    }
}
