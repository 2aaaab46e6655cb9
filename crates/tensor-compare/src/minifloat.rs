//! Floats of 8 bits or fewer, each held in a byte. They are few enough to tabulate.

use std::sync::LazyLock;

/// A float format, as the list of its values.
pub(crate) struct Minifloat {
    values: [f32; 256],
    /// The finite values that are not negative, ascending, each with its code.
    ladder: Vec<(f32, u8)>,
    sign_bit: u8,
    /// What a magnitude becomes once it rounds past the largest.
    overflow: u8,
    nan: u8,
    ties_to_even: bool,
}

/// The OCP formats: E4M3 has no infinity and one NaN, and E2M1 has neither.
pub(crate) static E4M3: LazyLock<Minifloat> = LazyLock::new(|| {
    let value = |code| match code {
        0x7f => f32::NAN,
        _ => ieee_like(code, 3, 7),
    };
    Minifloat::new(0x80, value, [0x7f, 0x7f], true)
});

pub(crate) static E5M2: LazyLock<Minifloat> = LazyLock::new(|| {
    let value = |code| match code {
        ..0x7c => ieee_like(code, 2, 15),
        0x7c => f32::INFINITY,
        _ => f32::NAN,
    };
    Minifloat::new(0x80, value, [0x7c, 0x7e], true)
});

pub(crate) static E2M1: LazyLock<Minifloat> =
    LazyLock::new(|| Minifloat::new(0x08, |code| ieee_like(code & 7, 1, 1), [0x07, 0x00], true));

/// A power of two, without sign or zero.
pub(crate) static E8M0: LazyLock<Minifloat> = LazyLock::new(|| {
    let value = |code| match code {
        0xff => f32::NAN,
        _ => 2f64.powi(i32::from(code) - 127) as f32,
    };
    Minifloat::new(0, value, [0xff, 0xff], false)
});

/// Ascend's HiFloat8 (Luo et al., 2024). Its code for minus zero is its NaN.
pub(crate) static HIFLOAT8: LazyLock<Minifloat> = LazyLock::new(|| {
    let mut format = Minifloat::new(0x80, hifloat8, [0x6f, 0x80], false);
    format.values[0x80] = f32::NAN;
    format
});

fn ieee_like(code: u8, mantissa_bits: i32, bias: i32) -> f32 {
    let exponent = i32::from(code >> mantissa_bits);
    let fraction = f32::from(code % (1 << mantissa_bits)) / 2f32.powi(mantissa_bits);
    match exponent {
        0 => fraction * 2f32.powi(1 - bias),
        _ => (1.0 + fraction) * 2f32.powi(exponent - bias),
    }
}

/// A prefix says how many bits the exponent has. That is a sign and a magnitude with a hidden 1.
fn hifloat8(code: u8) -> f32 {
    let (exponent_bits, mantissa_bits) = match code {
        0 => return 0.0,
        0x6f => return f32::INFINITY,
        0x01..0x08 => return 2f32.powi(i32::from(code) - 23),
        0x08..0x10 => return 1.0 + f32::from(code % 8) / 8.0,
        0x10..0x20 => (1, 3),
        0x20..0x40 => (2, 3),
        0x40..0x60 => (3, 2),
        _ => (4, 1),
    };
    let (field, top) = (i32::from(code >> mantissa_bits), 1 << (exponent_bits - 1));
    let magnitude = top + field % top;
    let exponent = if field & top == 0 {
        magnitude
    } else {
        -magnitude
    };
    (1.0 + f32::from(code % (1 << mantissa_bits)) / 2f32.powi(mantissa_bits)) * 2f32.powi(exponent)
}

impl Minifloat {
    /// `magnitude` gives the value of each code without its sign bit.
    fn new(
        sign_bit: u8,
        magnitude: fn(u8) -> f32,
        [overflow, nan]: [u8; 2],
        ties_to_even: bool,
    ) -> Self {
        let values: [f32; 256] = std::array::from_fn(|code| match code as u8 {
            code if code & sign_bit == 0 => magnitude(code),
            code => -magnitude(code & !sign_bit),
        });
        let codes = (0..=sign_bit.wrapping_sub(1)).filter(|&code| magnitude(code).is_finite());
        let mut ladder = Vec::from_iter(codes.map(|code| (magnitude(code), code)));
        ladder.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self {
            values,
            ladder,
            sign_bit,
            overflow,
            nan,
            ties_to_even,
        }
    }

    pub(crate) fn decode(&self, code: u8) -> f32 {
        self.values[usize::from(code)]
    }

    pub(crate) fn max(&self) -> f64 {
        self.ladder.last().map_or(0.0, |&(value, _)| value.into())
    }

    /// The code of the nearest value.
    pub(crate) fn encode(&self, value: f64) -> u8 {
        if value.is_nan() || (self.sign_bit == 0 && value <= 0.0) {
            return self.nan;
        }
        let code = self
            .ladder
            .get(self.rung(value.abs()))
            .map_or(self.overflow, |&(_, code)| code);
        let negative = code | self.sign_bit;
        // HiFloat8 has no minus zero, since that code is its NaN.
        match value.is_sign_negative() && (code, negative) != (0, self.nan) {
            true => negative,
            false => code,
        }
    }

    /// The place on the ladder of the value nearest to `magnitude`, or its length on overflow.
    pub(crate) fn rung(&self, magnitude: f64) -> usize {
        let value = |rung: usize| f64::from(self.ladder[rung].0);
        let above = self
            .ladder
            .partition_point(|&(value, _)| f64::from(value) < magnitude);
        let Some(below) = above.checked_sub(1) else {
            return 0;
        };
        // Past the top, the next value would be a step of the top binade further on.
        let next = match self.ladder.get(above) {
            Some(_) => value(above),
            None if value(below).log2().fract() == 0.0 => {
                value(below) * (value(below - 1) / value(below - 2)).max(1.5)
            }
            None => 2.0 * value(below) - value(below - 1),
        };
        let middle = (value(below) + next) / 2.0;
        let stays =
            magnitude < middle || (magnitude == middle && self.ties_to_even && below % 2 == 0);
        if stays { below } else { above }
    }
}
