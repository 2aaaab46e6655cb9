//! The table that finds a program's stage from its name.

use core::fmt;
use core::str::FromStr;

use plain_text::excerpt;

use crate::prelude::*;
use crate::{Error, Stage};

/// The names that PopLibs gives its programs, with their stages inside the loop and outside it.
const STANDARD: [(&str, Stage, Stage); 12] = {
    use Stage::*;
    [
        ("PreArrange", Transform, Broadcast),
        ("preRegroup", Transform, Broadcast),
        ("weightsRearranged", Transform, Rearrangement),
        ("tileLevelActs", Broadcast, Broadcast),
        ("ExchangePre", Exchange, Exchange),
        ("dynamicSlice", DynamicSlice, DynamicSlice),
        ("dynamicUpdate", DynamicUpdate, DynamicUpdate),
        ("Reduce", Reduction, Reduction),
        ("Cast", OutputCast, OutputCast),
        ("Convolve", Compute, Compute),
        ("Padding", Transform, Transform),
        ("Transpose", Transform, Broadcast),
    ]
};

/// The line that names the version of a rules file.
const FORMAT: &str = "conv-rules/1";

/// The most rules that a file may hold, as each is tried on every program.
const MAX_RULES: usize = 1000;

/// Gives a stage to programs whose name contains some text, in that letter case.
///
/// It is written `TEXT=STAGE`, or `TEXT=INSIDE,OUTSIDE` where the stage depends on whether the
/// program lies under a `Repeat`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rule {
    text: String,
    inside: Stage,
    outside: Stage,
}

impl Rule {
    /// A rule for names that contain `text`.
    ///
    /// # Errors
    /// If `text` could not be read back from a rules file: it is empty, starts with `#`, spans
    /// lines, or has white space at either end.
    pub fn new(text: &str, inside: Stage, outside: Stage) -> Result<Self, Error> {
        if text.is_empty()
            || text.starts_with('#')
            || text.contains(['\n', '\r'])
            || text.trim() != text
        {
            return Err(Error::expected("part of a program's name", excerpt(text)));
        }
        Ok(Self {
            text: text.into(),
            inside,
            outside,
        })
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.text, self.inside)?;
        if self.outside != self.inside {
            write!(f, ",{}", self.outside)?;
        }
        Ok(())
    }
}

impl FromStr for Rule {
    type Err = Error;

    fn from_str(rule: &str) -> Result<Self, Error> {
        let malformed = || Error::expected("TEXT=STAGE or TEXT=INSIDE,OUTSIDE", excerpt(rule));
        let (text, stages) = rule.rsplit_once('=').ok_or_else(malformed)?;
        let (inside, outside) = stages.split_once(',').unwrap_or((stages, stages));
        Self::new(text.trim(), inside.trim().parse()?, outside.trim().parse()?)
    }
}

/// A user's rules, which are tried in order and ahead of the standard ones. The default has none.
///
/// `Display` and `FromStr` write and read a rules file: one [`Rule`] a line. Empty lines and those
/// that start with `#` are ignored, and a line `conv-rules/1` may state the version.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rules(Vec<Rule>);

impl Rules {
    /// The stage that the first matching rule gives a program, inside the serial loop or not.
    pub fn stage(&self, name: &str, in_loop: bool) -> Option<Stage> {
        let own = self.0.iter();
        own.map(|rule| (rule.text.as_str(), rule.inside, rule.outside))
            .chain(STANDARD)
            .find(|(text, ..)| name.contains(text))
            .map(|(_, inside, outside)| if in_loop { inside } else { outside })
    }

    /// The user's rules, in order.
    pub fn as_slice(&self) -> &[Rule] {
        &self.0
    }
}

impl FromIterator<Rule> for Rules {
    fn from_iter<I: IntoIterator<Item = Rule>>(rules: I) -> Self {
        Self(rules.into_iter().collect())
    }
}

impl fmt::Display for Rules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{FORMAT}")?;
        self.0.iter().try_for_each(|rule| writeln!(f, "{rule}"))
    }
}

impl FromStr for Rules {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let is_rule = |line: &&str| !(line.is_empty() || line.starts_with('#') || *line == FORMAT);
        let lines = text
            .split(['\n', '\r'])
            .map(str::trim)
            .filter(is_rule)
            .enumerate();
        let rules = lines.map(|(index, line)| {
            let rule = if index == MAX_RULES {
                Err(Error::expected(
                    format_args!("at most {MAX_RULES} rules"),
                    "more",
                ))
            } else if line.starts_with("conv-rules/") && !line.contains('=') {
                Err(Error::expected(FORMAT, excerpt(line)))
            } else {
                line.parse()
            };
            rule.map_err(|error| error.at(line, text))
        });
        rules.collect()
    }
}
