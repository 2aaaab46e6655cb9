//! The library, through its public interface. Tests named `f1` to `f17` each pin the correction of
//! one fault of PopLibs' own analysis, as listed in `docs/conv-cost-profiles.md`.

#![cfg(test)]

mod comparison;
mod estimates;
#[cfg(feature = "ethos-u")]
mod ethos_u;
mod graphs;
mod ipu;
mod layer;
mod loops;
mod measurement;
#[cfg(feature = "serde")]
mod profile_json;
mod profiles;
mod rules;
mod trace;
mod traces;
