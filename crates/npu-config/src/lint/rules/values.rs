//! How values are spelled, and whether they are in range.

use crate::lint::edit::Edit;
use crate::lint::finding::{Code, Draft};
use crate::lint::key::Key;
use crate::lint::outline::{Entry, Outline, Section};
use crate::prelude::*;
use crate::regor::{self, LEAST_BYTES_PER_CYCLE};
use crate::{ErrorKind, Family, Memory, Port};

const FAILS: &str = "Vela fails when it reads the value, and names neither key nor line";

pub(super) fn check(outline: &Outline, family: Option<Family>) -> Vec<Draft> {
    let mut drafts = Vec::new();
    for section in outline.sections.iter().filter(|it| it.kind.is_some()) {
        drafts.extend(section.known().filter_map(|(key, entry)| match key {
            _ if entry.value.text.contains('%') => Some(substitution(outline, section, entry)),
            Key::Inherit => None,
            _ => value(key, entry, family.unwrap_or(Family::U85)),
        }));
    }
    drafts
}

/// The line that gives `section` the value of `entry`, which stands in another section.
pub(super) fn restated(
    outline: &Outline,
    section: &Section,
    key: Key,
    entry: &Entry,
) -> Option<String> {
    let value = match entry.value.text.contains('%') {
        true => plain(outline.substituted(section, entry.written.text)?.ok()?)?,
        false => entry.value.text.into(),
    };
    Some(format!("{key}={value}"))
}

/// `text`, if it means itself as a value.
fn plain(text: String) -> Option<String> {
    (!text.contains(['%', '\n'])).then_some(text)
}

fn substitution(outline: &Outline, section: &Section, entry: &Entry) -> Draft {
    let at = &entry.value.at;
    let made = outline.substituted(section, entry.written.text);
    if let Some(Err(error)) = &made {
        let draft = Code::Substitution.at(at, error).error(FAILS);
        return draft.advise("write the value out; a share is a fraction, such as 0.5");
    }
    let draft = Code::Substitution.at(at, "the value is made by substitution");
    let draft = match entry.key().is_some_and(Key::is_read_by_core) {
        true => draft.error("only Vela's front end substitutes; to the core, such a number is 0"),
        false => draft.warning("none, since only the front end reads it"),
    };
    // The front end may have taken the value from a later file.
    let mut latest_first = outline.named(&section.name).rev();
    let decisive = latest_first.find_map(|other| other.entry(entry.key()?));
    let text = made.and_then(Result::ok).and_then(plain);
    let text = text.filter(|_| decisive.is_some_and(|it| it.line.at == entry.line.at));
    draft.autofix("write the value out", text.map(|it| Edit::replace(at, it)))
}

fn value(key: Key, entry: &Entry, family: Family) -> Option<Draft> {
    let (written, bare) = (entry.value.text, entry.bare());
    let spelling = match key {
        Key::Inherit => return None,
        Key::Port(_) => name::<Memory>(bare, "Sram, Dram, OnChipFlash or OffChipFlash"),
        Key::Area(_) => name::<Port>(bare, "Axi0 or Axi1"),
        Key::CoreClock => clock(bare),
        Key::ArenaSize => arena_size(bare, family),
        Key::Speed(_, "clock_scale") => scale(bare),
        Key::Speed(_, quantity) => count(bare, quantity),
    };
    let at = entry.value_at();
    match spelling {
        Ok(text) if text == written && key == Key::CoreClock => clock_unit(entry),
        Ok(text) if text == written => None,
        Ok(text) => {
            Some(Code::ValueSpelling.misspelt(at, [&text, written], &misreading(key, written)))
        }
        Err(fault) => {
            let message = ErrorKind::value(&key.to_string(), fault.expected, written);
            let consequence = fault.consequence.map(String::from);
            let draft = Code::BadValue
                .at(at, message)
                .error(consequence.unwrap_or_else(|| misreading(key, written)));
            Some(match fault.least {
                Some(least) => {
                    draft.autofix(format!("write `{least}`"), [Edit::replace(at, least)])
                }
                None => draft.advise(format_args!("write {}", fault.expected)),
            })
        }
    }
}

/// What Vela does with `written`, which is not how both readers spell a value of `key`.
fn misreading(key: Key, written: &str) -> String {
    let taken = regor::integer(written);
    match (key, python_numbers::int(written)) {
        (Key::Speed(_, "clock_scale"), _) if python_numbers::float(written).is_some() => {
            "Vela's core reads only the start of the number".into()
        }
        (Key::Speed(..), _) if !key.is_read_by_front_end() => {
            format!("Vela's core reads it as {taken}, without a word")
        }
        (Key::Speed(..), Some(reported)) => {
            format!("Vela reports {reported}, but its core reads {taken}")
        }
        _ => FAILS.into(),
    }
}

/// A value in a spelling that both readers take, or why there is none.
type Spelling = Result<String, Fault>;

struct Fault {
    expected: &'static str,
    /// What Vela does with a value that is spelled right but out of range.
    consequence: Option<&'static str>,
    /// The value that one of the readers takes instead.
    least: Option<i32>,
}

impl Fault {
    fn spelling(expected: &'static str) -> Self {
        Self {
            expected,
            consequence: None,
            least: None,
        }
    }

    fn range(expected: &'static str, consequence: &'static str) -> Self {
        Self {
            consequence: Some(consequence),
            ..Self::spelling(expected)
        }
    }
}

fn name<T: core::str::FromStr + ToString>(text: &str, expected: &'static str) -> Spelling {
    let known = text.parse::<T>().or(Err(Fault::spelling(expected)))?;
    Ok(known.to_string())
}

fn clock(text: &str) -> Spelling {
    let expected = "a number of hertz above 0, such as 400e6";
    match python_numbers::float(text) {
        Some(hertz) if hertz > 0.0 && hertz.is_finite() => Ok(text.into()),
        Some(_) => Err(Fault::range(
            expected,
            "Vela fails, or reports negative times",
        )),
        None => Err(Fault::spelling(expected)),
    }
}

/// No NPU runs below 1 MHz, not even on an FPGA.
fn clock_unit(entry: &Entry) -> Option<Draft> {
    let (at, written) = (entry.value_at(), entry.value.text);
    let hertz = python_numbers::float(written).filter(|&hertz| hertz < 1e6)?;
    let message = format_args!("expected core_clock in hertz, found a clock of {hertz} Hz");
    let draft = Code::ClockUnit.at(at, message);
    let draft =
        draft.warning("Vela's cycles are right, but every time that it reports is far too long");
    Some(match (10.0..10_000.0).contains(&hertz) {
        true => {
            let repair = format_args!("write `{hertz}e6`, if megahertz are meant");
            draft.offer(repair, [Edit::replace(at, format_args!("{hertz}e6"))])
        }
        false => draft.advise("write the clock in hertz, such as 400e6"),
    })
}

fn scale(text: &str) -> Spelling {
    let expected = "a number above 0, such as 0.125";
    let scale = python_numbers::float(text).ok_or(Fault::spelling(expected))?;
    let least = LEAST_BYTES_PER_CYCLE / f64::from(Family::U55.port_bytes());
    if !(least..=f64::from(i32::MAX)).contains(&scale) {
        let consequence = "Vela compiles for a bandwidth that no memory has";
        return Err(Fault::range(expected, consequence));
    }
    Ok(match text.parse::<f64>() {
        Ok(_) => text.into(),
        Err(_) => scale.to_string(),
    })
}

fn count(text: &str, quantity: &str) -> Spelling {
    let (least, expected) = match quantity {
        "ports_used" | "burst_length" => (1, "a whole number from 1"),
        _ => (0, "a whole number from 0"),
    };
    let number = whole(text).and_then(|number| i32::try_from(number).ok());
    match number.ok_or(Fault::spelling(expected))? {
        number if number < least => Err(Fault {
            least: Some(least),
            ..Fault::range(expected, "Vela's two readers hold it to different ranges")
        }),
        number if text.bytes().all(|byte| byte.is_ascii_digit()) && number >= 0 => Ok(text.into()),
        number => Ok(number.to_string()),
    }
}

fn arena_size(text: &str, family: Family) -> Spelling {
    let expected = "a whole number of bytes within the NPU's address space";
    let bytes = whole(text).or_else(|| with_unit(text));
    match bytes.ok_or(Fault::spelling(expected))? {
        bytes if !(0..=1 << family.address_bits()).contains(&bytes) => Err(Fault::range(
            expected,
            "Vela fails, unless --arena-cache-size overrides it",
        )),
        _ if python_numbers::int(text).is_some() => Ok(text.into()),
        bytes => Ok(bytes.to_string()),
    }
}

/// A whole number, also as `0x80`, `8e1` or `32.0`. `1.000` may mean a thousand, so it is none.
fn whole(text: &str) -> Option<i128> {
    let text = text.to_ascii_lowercase();
    let hexadecimal = || i128::from_str_radix(text.strip_prefix("0x")?, 16).ok();
    let real = || {
        let number = python_numbers::float(&text).filter(|_| !text.ends_with(".000"))?;
        Some(number as i128).filter(|&whole| whole as f64 == number)
    };
    python_numbers::int(&text)
        .or_else(hexadecimal)
        .or_else(real)
}

/// A size such as `384K`, `384KB` or `2 MiB`. Multiples are of 1024, as in Arm's section names.
fn with_unit(text: &str) -> Option<i128> {
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let shift = match unit.trim_start().to_ascii_lowercase().as_str() {
        "k" | "kb" | "kib" => 10,
        "m" | "mb" | "mib" => 20,
        _ => return None,
    };
    Some(i128::from(number.parse::<u32>().ok()?) << shift)
}
