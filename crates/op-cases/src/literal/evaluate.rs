//! Python's arithmetic and conversions. `room` is how much more they may make.

use std::iter::repeat_n;

use plain_text::excerpt;

use super::Literal::{self, Bool, Complex, Float, Int, List, Str, Tuple};

pub(super) const FUNCTIONS: [&str; 6] = ["float", "int", "bool", "str", "tuple", "list"];

pub(super) fn signed(sign: &str, operand: &Literal) -> Result<Literal, String> {
    let value = match *operand {
        Int(_) | Float(_) | Complex(..) if sign == "+" => Some(operand.clone()),
        Int(value) => value.checked_neg().map(Int),
        Float(value) => Some(Float(-value)),
        Complex(real, imaginary) => Some(Complex(-real, -imaginary)),
        _ => None,
    };
    let found = || excerpt(operand);
    value.ok_or_else(|| format!("expected a number after `{sign}`, found {}", found()))
}

pub(super) fn binary(
    left: Literal,
    operator: &str,
    right: Literal,
    room: &mut usize,
) -> Result<Literal, String> {
    if matches!(operator, "/" | "//" | "%") && parts(&right) == Some((0.0, 0.0)) {
        return Err("expected a divisor other than zero, found zero".to_owned());
    }
    let value = if let Some((a, b)) = left.integer().zip(right.integer()) {
        integers(a, operator, b)
    } else if let Some((a, b)) = left.real().zip(right.real()) {
        floats(a, operator, b)
    } else if let Some((a, b)) = parts(&left).zip(parts(&right)) {
        complex(a, operator, b)
    } else {
        sequences(&left, operator, &right, room)?
    };
    value.ok_or_else(|| {
        let (left, right) = (excerpt(left), excerpt(right));
        format!(
            "expected arithmetic with a result of at most 128 bits, found {left} {operator} {right}"
        )
    })
}

fn parts(value: &Literal) -> Option<(f64, f64)> {
    match *value {
        Complex(real, imaginary) => Some((real, imaginary)),
        _ => Some((value.real()?, 0.0)),
    }
}

fn integers(a: i128, operator: &str, b: i128) -> Option<Literal> {
    // Python rounds quotients down, where Rust rounds them towards zero.
    let overshoots = || Some(a.checked_rem(b)? != 0 && (a < 0) != (b < 0));
    Some(Int(match operator {
        "+" => a.checked_add(b)?,
        "-" => a.checked_sub(b)?,
        "*" => a.checked_mul(b)?,
        "//" => a.checked_div(b)? - i128::from(overshoots()?),
        "%" => a.checked_rem(b)? + if overshoots()? { b } else { 0 },
        "<<" => a.checked_mul(2i128.checked_pow(b.try_into().ok()?)?)?,
        ">>" => a.checked_shr(b.try_into().ok()?)?,
        "**" if b >= 0 => a.checked_pow(b.try_into().ok()?)?,
        _ => return floats(a as f64, operator, b as f64),
    }))
}

fn floats(a: f64, operator: &str, b: f64) -> Option<Literal> {
    let remainder = match a % b {
        0.0 => 0f64.copysign(b),
        rest if (rest < 0.0) != (b < 0.0) => rest + b,
        rest => rest,
    };
    Some(Float(match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "//" => ((a - remainder) / b).round(),
        "%" => remainder,
        "**" => Some(a.powf(b)).filter(|power| power.is_finite() || !(a + b).is_finite())?,
        _ => return None,
    }))
}

fn complex((a, b): (f64, f64), operator: &str, (c, d): (f64, f64)) -> Option<Literal> {
    let norm = c * c + d * d;
    Some(match operator {
        "+" => Complex(a + c, b + d),
        "-" => Complex(a - c, b - d),
        "*" => Complex(a * c - b * d, a * d + b * c),
        "/" => Complex((a * c + b * d) / norm, (b * c - a * d) / norm),
        _ => return None,
    })
}

pub(super) fn spend(room: &mut usize, amount: usize) -> Result<(), String> {
    let too_much = "expected a cell that makes at most 1048576 values, found more";
    *room = room.checked_sub(amount).ok_or(too_much)?;
    Ok(())
}

fn sequences(
    left: &Literal,
    operator: &str,
    right: &Literal,
    room: &mut usize,
) -> Result<Option<Literal>, String> {
    if operator == "+" {
        spend(room, left.weight() + right.weight())?;
    }
    Ok(match (left, operator, right) {
        (Str(a), "+", Str(b)) => Some(Str(format!("{a}{b}"))),
        (Tuple(a), "+", Tuple(b)) => Some(Tuple([&a[..], b].concat())),
        (List(a), "+", List(b)) => Some(List([&a[..], b].concat())),
        (Int(times), "*", sequence) | (sequence, "*", Int(times)) => {
            let times = usize::try_from(*times.max(&0)).unwrap_or(usize::MAX);
            spend(room, sequence.weight().saturating_mul(times))?;
            let repeat = |items| Vec::from_iter(repeat_n(items, times).flatten().cloned());
            match sequence {
                Str(text) => Some(Str(text.repeat(times))),
                Tuple(items) => Some(Tuple(repeat(items))),
                List(items) => Some(List(repeat(items))),
                _ => None,
            }
        }
        _ => None,
    })
}

pub(super) fn call(
    function: &str,
    arguments: &[Literal],
    room: &mut usize,
) -> Result<Literal, String> {
    let value = match (function, arguments) {
        ("float", [Str(text)]) => text.trim().parse().ok().map(Float),
        ("float", [value]) => value.real().map(Float),
        ("int", [Str(text)]) => text.trim().parse().ok().map(Int),
        ("int", [Float(value)]) => (value.abs() < 1e38).then_some(Int(*value as i128)),
        ("int", [value]) => value.integer().map(Int),
        ("bool", [value]) => Some(Bool(match parts(value) {
            Some(parts) => parts != (0.0, 0.0),
            None => value.weight() > 1,
        })),
        ("str", [Str(text)]) => Some(Str(text.clone())),
        ("str", [value]) => {
            let text = value.to_string();
            spend(room, text.len())?;
            Some(Str(text))
        }
        ("tuple", []) => Some(Tuple(Vec::new())),
        ("list", []) => Some(List(Vec::new())),
        ("tuple", [value]) => value.items().map(|items| Tuple(items.to_vec())),
        ("list", [value]) => value.items().map(|items| List(items.to_vec())),
        _ => None,
    };
    value.ok_or_else(|| {
        let found = excerpt(Tuple(arguments.to_vec()));
        format!("expected one value that {function} can convert, found {found}")
    })
}
