//! Numbers as Python prints them, and as people read them.

use std::fmt::{self, Display, Write};

const POWERS: [f64; 16] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
];

/// `value` rounded to so many decimals.
pub(crate) fn fixed(value: f64, decimals: usize) -> impl Display {
    fmt::from_fn(move |f| {
        if value.is_nan() {
            f.write_str("nan")
        } else {
            write!(f, "{value:.decimals$}")
        }
    })
}

/// `value` to six significant digits, or to its last whole one.
pub(crate) fn short(value: f64) -> impl Display {
    fmt::from_fn(move |f| {
        let decimals = (0..10).find(|&it| value.abs() * POWERS[it] >= 1e5);
        let Some((mut units, mut decimals)) = decimals.and_then(|it| Some((units(value, it)?, it)))
        else {
            return significant(value, 6).fmt(f);
        };
        while decimals > 0 && units % 10 == 0 {
            (units, decimals) = (units / 10, decimals - 1);
        }
        f.write_str(if value < 0.0 { "-" } else { "" })?;
        write_units(f, units, decimals)
    })
}

/// `value` rounded to so many significant digits, but never before its point.
pub(crate) fn significant(value: f64, digits: usize) -> f64 {
    if value.abs() >= 10_f64.powi(digits as i32) {
        return value.round();
    }
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// A share as a percentage with its sign.
pub(crate) fn percent(share: f64) -> impl Display {
    fmt::from_fn(move |f| match units(share * 100.0, 1) {
        Some(tenths) => {
            f.write_char(if share.is_sign_negative() { '-' } else { '+' })?;
            write_units(f, tenths, 1).and_then(|()| f.write_char('%'))
        }
        None => write!(f, "{:+.1}%", share * 100.0),
    })
}

/// The size of `value` in units of its last decimal, unless it is too large or too near a tie for one
/// product to round it rightly. The standard library would take most of the time of a long table.
fn units(value: f64, decimals: usize) -> Option<u64> {
    let scaled = value.abs() * POWERS[decimals];
    let units = (scaled + 0.5) as u64;
    (scaled < 1e11 && (scaled - units as f64).abs() < 0.499).then_some(units)
}

fn write_units(out: &mut impl Write, units: u64, decimals: usize) -> fmt::Result {
    let (scale, mut buffer) = (POWERS[decimals] as u64, itoa::Buffer::new());
    out.write_str(buffer.format(units / scale))?;
    if decimals > 0 {
        // With a 1 before them, the decimals keep their leading zeros.
        out.write_char('.')?;
        out.write_str(&buffer.format(scale + units % scale)[1..])?;
    }
    Ok(())
}

/// Appends what [`fixed`] gives or, if that would change `value`, as many decimals as keep it.
/// `decimals` is at most 4.
pub(crate) fn push_exact(text: &mut String, value: f64, decimals: usize) {
    if !push_short(text, value, decimals) {
        let rounded = fixed(value, decimals).to_string();
        if value.is_nan() || rounded.parse() == Ok(value) {
            text.push_str(&rounded);
        } else {
            text.push_str(&value.to_string());
        }
    }
}

/// Appends what [`fixed`] gives.
pub(crate) fn push_rounded(text: &mut String, value: f64, decimals: usize) {
    // Writing to a `String` cannot fail.
    let _ = write!(text, "{}", fixed(value, decimals));
}

/// Appends `value` if it is positive, has at most 15 digits and needs no rounding, as is usual for
/// one that was read from a shard. The standard library takes several times as long over these.
fn push_short(text: &mut String, value: f64, decimals: usize) -> bool {
    let units = (value * POWERS[decimals] + 0.5) as i64;
    let is_exact = (1..10_i64.pow(15)).contains(&units) && units as f64 / POWERS[decimals] == value;
    is_exact && write_units(text, units as u64, decimals).is_ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(test_support::seeded())]

        #[test]
        fn people_get_the_digits_that_the_standard_library_gives(digits: i64, any: f64) {
            let scaled = (0..64).flat_map(|shift| POWERS.map(|power| (digits >> shift) as f64 / power));
            for value in scaled.chain([any, -0.0, f64::NAN, f64::INFINITY, 999_999.5, 0.999_999_7]) {
                prop_assert_eq!(short(value).to_string(), significant(value, 6).to_string());
                prop_assert_eq!(percent(value).to_string(), format!("{:+.1}%", value * 100.0));
            }
        }

        #[test]
        fn a_rounded_number_prints_as_the_standard_library_prints_it(units: i64, decimals in 0..=4_usize) {
            for shift in 0..64 {
                let value = (units >> shift) as f64 / 10_f64.powi(decimals as i32);
                let value: f64 = format!("{value:.decimals$}").parse()?;
                let mut text = String::new();
                push_exact(&mut text, value, decimals);
                prop_assert_eq!(text, format!("{value:.decimals$}"));
            }
        }
    }
}
