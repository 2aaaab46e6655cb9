//! The operators that programs are made of.

use std::sync::LazyLock;

use crate::families::FAMILIES;
use crate::span::Domain;
use crate::step::{Made, Step};
use crate::types::Types;

/// Operators that do one kind of work.
pub(crate) struct Family {
    pub(crate) name: &'static str,
    pub(crate) memory: Memory,
    pub(crate) recipes: &'static [Recipe],
}

/// Where a result lies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Memory {
    New,
    /// In that of the first operand.
    View,
    /// Perhaps there, or with elements that overlap. Neither may be written afterwards.
    Unsure,
    /// It is the first operand, with other values.
    Written,
}

/// How to call some operators on a tensor.
pub(crate) struct Recipe {
    /// `abs` is in `torch`, `F.relu` in `torch.nn.functional`, and `.view` a method. A `*` marks one
    /// that models are full of, and a `!` one whose gradient is missing or left open at ties.
    names: &'static str,
    pub(crate) takes: Types,
    pub(crate) domain: Domain,
    /// It gives nothing if the tensor does not suit.
    pub(crate) make: fn(&mut Step) -> Option<Made>,
}

pub(crate) const fn op(
    names: &'static str,
    takes: Types,
    domain: Domain,
    make: fn(&mut Step) -> Option<Made>,
) -> Recipe {
    Recipe {
        names,
        takes,
        domain,
        make,
    }
}

pub(crate) struct Operator {
    /// Its name in the recipe.
    pub(crate) name: &'static str,
    /// Its full name.
    pub(crate) api: String,
    /// How much more often than others it is chosen.
    pub(crate) weight: f64,
    pub(crate) has_gradient: bool,
    pub(crate) family: &'static Family,
    pub(crate) recipe: &'static Recipe,
}

pub(crate) fn all() -> &'static [Operator] {
    static ALL: LazyLock<Vec<Operator>> = LazyLock::new(|| {
        let mut all = Vec::new();
        for &family in FAMILIES.iter().copied().flatten() {
            for recipe in family.recipes {
                let words = recipe.names.split_whitespace();
                all.extend(words.map(|word| Operator::new(word, family, recipe)));
            }
        }
        all
    });
    &ALL
}

impl Operator {
    fn new(word: &'static str, family: &'static Family, recipe: &'static Recipe) -> Self {
        let name = word.trim_end_matches(['*', '!']);
        let api = match name.split_once('.') {
            Some(("", method)) => format!("torch.Tensor.{method}"),
            Some(("F", function)) => format!("torch.nn.functional.{function}"),
            _ => format!("torch.{name}"),
        };
        Self {
            name,
            api,
            weight: if word.contains('*') { 6.0 } else { 1.0 },
            has_gradient: !word.contains('!') && family.memory != Memory::Written,
            family,
            recipe,
        }
    }
}
