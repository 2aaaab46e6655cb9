//! The rules, from the smallest unit of text to the largest.

pub(super) mod files;
mod inheritance;
mod keys;
mod lines;
mod missing;
mod placement;
mod port_width;
mod sections;
mod values;

use super::chain::InheritChains;
use super::finding::Draft;
use super::outline::Outline;
use crate::Family;
use crate::prelude::*;

pub(super) fn all(outline: &Outline, family: Option<Family>) -> Vec<Draft> {
    let chains = InheritChains::of(outline);
    let families = port_width::Families::new(&chains, family);
    let mut drafts = lines::check(outline);
    drafts.extend(sections::check(outline));
    drafts.extend(keys::check(outline));
    drafts.extend(values::check(outline, family));
    drafts.extend(inheritance::check(outline, &chains));
    drafts.extend(placement::check(&chains, &families));
    drafts.extend(port_width::check(outline, &chains, &families));
    drafts
}
