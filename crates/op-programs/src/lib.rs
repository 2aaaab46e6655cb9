#![doc = include_str!("../README.md")]

mod catalog;
mod draft;
mod families;
mod inputs;
mod programs;
mod span;
mod step;
mod types;

use op_cases::{Call, Case, Form};

pub use programs::Programs;

/// The operators that `case` calls, in order. Reading `.shape` or `.values` is none.
pub fn operators(case: &Case) -> Vec<&str> {
    let mut apis = case.call.apis();
    if let Call::Chain(steps) = &case.call {
        let read = steps.iter().filter(|step| step.form == Form::Attribute);
        apis.retain(|api| read.clone().all(|step| step.api != *api));
    }
    apis
}

/// The kind of work that the operator `api` does, such as `reduction`, if programs can hold it.
pub fn family(api: &str) -> Option<&'static str> {
    let found = catalog::all().iter().find(|operator| operator.api == api);
    found.map(|operator| operator.family.name)
}
