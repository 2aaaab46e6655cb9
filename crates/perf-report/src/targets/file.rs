//! Targets as TOML.

use std::fmt;
use std::str::FromStr;

use itertools::chain;
use serde::{Deserialize, Serialize, Serializer};
use toml::Spanned;

use super::{Pattern, Setpoint, Target, Targets, WILDCARDS};
use crate::error::{Error, excerpt};
use crate::limits::check_name;
use crate::row::Key;

const VERSION: u32 = 1;
/// Wildcard patterns are limited, because each is tried on every row.
const MAX_PATTERNS: usize = 10_000;

/// Read first, so that a later version is refused as such and not for its new keys.
#[derive(Deserialize)]
struct Versioned {
    version: Option<Spanned<u32>>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct File {
    version: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    required: Vec<Spanned<String>>,
    margin: Option<Spanned<f64>>,
    floor: Option<Spanned<f64>>,
    floor_unit: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    target: Vec<Table>,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct Table {
    model: Spanned<String>,
    setting: Option<Spanned<String>>,
    batch: Option<u64>,
    machine: Option<Spanned<String>>,
    exact: Option<bool>,
    metric: Spanned<String>,
    direction: Option<Spanned<String>>,
    #[serde(serialize_with = "plainly")]
    value: Option<Spanned<f64>>,
    #[serde(serialize_with = "plainly")]
    margin: Option<Spanned<f64>>,
    #[serde(serialize_with = "plainly")]
    floor: Option<Spanned<f64>>,
    required: Option<bool>,
}

/// The text of a file, to place errors in.
#[derive(Clone, Copy)]
struct Text<'a>(&'a str);

impl Text<'_> {
    fn toml<T: for<'de> Deserialize<'de>>(self) -> Result<T, Error> {
        toml::from_str(self.0).map_err(|error| {
            let found = format!("a fault: {}", error.message());
            Error::expected("a targets file", found).within(self.0, error.span().unwrap_or(0..0))
        })
    }

    fn read<T>(
        self,
        text: &Spanned<String>,
        read: impl Fn(&str) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let result = check_name(text.get_ref()).and_then(|()| read(text.get_ref()));
        result.map_err(|error| error.within(self.0, text.span()))
    }

    fn model(self, text: &Spanned<String>, pattern: fn(&str) -> Pattern) -> Result<Pattern, Error> {
        self.read(text, |name| {
            Ok(pattern(Key::with_batch(name, "", None)?.model()))
        })
    }

    fn number(
        self,
        number: Option<&Spanned<f64>>,
        expected: &str,
        fits: fn(f64) -> bool,
    ) -> Result<Option<f64>, Error> {
        match number {
            Some(number) if !fits(*number.get_ref()) => {
                Err(Error::expected(expected, excerpt(&self.0[number.span()]))
                    .within(self.0, number.span()))
            }
            _ => Ok(number.map(|number| *number.get_ref())),
        }
    }

    fn tolerance(
        self,
        margin: Option<&Spanned<f64>>,
        floor: Option<&Spanned<f64>>,
    ) -> Result<Setpoint, Error> {
        let share = "a margin from 0 to below 1, such as 0.03 for 3%";
        let is_distance = |floor| (0.0..f64::INFINITY).contains(&floor);
        Ok(Setpoint {
            margin: self.number(margin, share, |it| (0.0..1.0).contains(&it))?,
            floor: self.number(floor, "a floor of 0 or more", is_distance)?,
            ..Setpoint::default()
        })
    }

    fn target(self, table: &Table) -> Result<Target, Error> {
        let pattern = match table.exact {
            Some(true) => Pattern::exact,
            _ => Pattern::new,
        };
        let name = |text: &Option<_>| {
            let read = |text| self.read(text, |name| Ok(pattern(name)));
            text.as_ref().map(read).transpose()
        };
        let direction = table.direction.as_ref();
        Ok(Target {
            model: self.model(&table.model, pattern)?,
            setting: name(&table.setting)?,
            machine: name(&table.machine)?,
            batch: table.batch,
            metric: self.read(&table.metric, str::parse)?,
            setpoint: Setpoint {
                value: self.number(table.value.as_ref(), "a finite value", f64::is_finite)?,
                direction: direction
                    .map(|text| self.read(text, str::parse))
                    .transpose()?,
                ..self.tolerance(table.margin.as_ref(), table.floor.as_ref())?
            },
            required: table.required.unwrap_or(true),
        })
    }
}

impl FromStr for Targets {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self, Error> {
        let text = Text(source);
        let Versioned { version } = text.toml()?;
        if let Some(version) = version.filter(|it| *it.get_ref() != VERSION) {
            let error = Error::expected(format_args!("version {VERSION}"), version.get_ref());
            return Err(error.within(source, version.span()));
        }
        let file: File = text.toml()?;
        let of_targets = file.target.iter().filter(|it| it.exact != Some(true));
        let of_targets = of_targets.map(|it| &it.model);
        let models = file.required.iter().chain(of_targets);
        let mut patterns = models.filter(|model| model.get_ref().contains(WILDCARDS));
        if let Some(excess) = patterns.nth(MAX_PATTERNS) {
            let limit = format_args!("at most {MAX_PATTERNS} models with a wildcard");
            return Err(Error::expected(limit, "more").within(source, excess.span()));
        }
        let required = file
            .required
            .iter()
            .map(|name| text.model(name, Pattern::new));
        let targets = file.target.iter().map(|table| text.target(table));
        Ok(Self::new(
            required.collect::<Result<_, _>>()?,
            targets.collect::<Result<_, _>>()?,
            text.tolerance(file.margin.as_ref(), file.floor.as_ref())?,
            file.floor_unit.clone(),
        ))
    }
}

impl fmt::Display for Targets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let file = File {
            version: Some(VERSION),
            required: self.required.iter().map(unplaced_text).collect(),
            margin: self.defaults.margin.map(unplaced),
            floor: self.defaults.floor.map(unplaced),
            floor_unit: self.floor_unit.clone(),
            target: self.targets.iter().map(Table::from).collect(),
        };
        f.write_str(&toml::to_string(&file).map_err(|_| fmt::Error)?)
    }
}

impl From<&Target> for Table {
    fn from(target: &Target) -> Self {
        let mut names = chain!([&target.model], &target.setting, &target.machine);
        let is_exact = names.any(|it| it.wild.is_none() && it.text.contains(WILDCARDS));
        Self {
            model: unplaced_text(&target.model),
            machine: target.machine.as_ref().map(unplaced_text),
            exact: is_exact.then_some(true),
            setting: target.setting.as_ref().map(unplaced_text),
            // TOML has no larger whole numbers.
            batch: target.batch.filter(|&batch| i64::try_from(batch).is_ok()),
            metric: unplaced(target.metric.to_string()),
            direction: target.setpoint.direction.map(|it| unplaced(it.to_string())),
            value: target.setpoint.value.map(unplaced),
            margin: target.setpoint.margin.map(unplaced),
            floor: target.setpoint.floor.map(unplaced),
            required: (!target.required).then_some(false),
        }
    }
}

/// Writes a whole number as people do, without `.0`.
fn plainly<S: Serializer>(number: &Option<Spanned<f64>>, out: S) -> Result<S::Ok, S::Error> {
    match number.as_ref().map(|number| *number.get_ref()) {
        Some(whole) if whole.fract() == 0.0 && whole.abs() < 1e15 => {
            out.serialize_i64(whole as i64)
        }
        other => other.serialize(out),
    }
}

fn unplaced_text(pattern: &Pattern) -> Spanned<String> {
    unplaced(pattern.text.clone())
}

/// A value that is being written has no place in a file yet.
fn unplaced<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}
