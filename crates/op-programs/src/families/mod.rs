//! The recipes, by kind of work.

mod binary;
mod layers;
mod moves;
mod reductions;
mod unary;
mod views;
mod writes;

use crate::catalog::{Family, Memory, Recipe};

pub(crate) const FAMILIES: [&[&Family]; 7] = [
    unary::FAMILIES,
    binary::FAMILIES,
    reductions::FAMILIES,
    views::FAMILIES,
    moves::FAMILIES,
    writes::FAMILIES,
    layers::FAMILIES,
];

/// A family whose results have memory of their own.
const fn family(name: &'static str, recipes: &'static [Recipe]) -> Family {
    family_in(Memory::New, name, recipes)
}

const fn family_in(memory: Memory, name: &'static str, recipes: &'static [Recipe]) -> Family {
    Family {
        name,
        memory,
        recipes,
    }
}
