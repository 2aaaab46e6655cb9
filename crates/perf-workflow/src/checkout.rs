//! The revision that results are of.

use perf_report::Revision;

use crate::environment::variable;
use crate::error::Result;
use crate::{Workflow, git};

/// This is what tt-metal writes for a branch or a commit that it cannot find.
pub(crate) const UNKNOWN: &str = "unknown";

/// What the caller knows of the revision. The rest comes from git, or else from the CI job.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checkout {
    branch: Option<String>,
    commit: Option<String>,
    pub(crate) machine: String,
}

impl Checkout {
    /// Each part that is given outranks what is found.
    pub fn new(branch: Option<String>, commit: Option<String>) -> Self {
        let machine = String::new();
        Self {
            branch,
            commit,
            machine,
        }
    }

    /// Names the kind of machine that the results were measured on.
    #[must_use]
    pub fn on(self, machine: String) -> Self {
        Self { machine, ..self }
    }

    pub(crate) fn names_commit(&self) -> bool {
        self.commit.is_some()
    }

    pub(crate) fn overriding(&self, found: &Revision) -> Revision {
        Revision::new(
            self.branch.as_ref().unwrap_or(&found.branch),
            self.commit.as_ref().unwrap_or(&found.commit),
        )
    }
}

impl Workflow<'_> {
    /// The revision of the working directory. What cannot be found is called `unknown`.
    pub fn revision(&self, checkout: &Checkout) -> Revision {
        checkout.overriding(&current_revision().unwrap_or_else(|error| {
            if checkout.commit.is_none() {
                self.warn(format_args!("the commit is {UNKNOWN}: {error}"));
            }
            Revision::new(UNKNOWN, UNKNOWN)
        }))
    }
}

/// The CI job's variables count only if there is no repository at all.
pub(crate) fn current_revision() -> Result<Revision> {
    if let Some(repository) = git::find()? {
        return git::head(&repository);
    }
    let or_unknown = |name| variable(name).unwrap_or_else(|| UNKNOWN.to_owned());
    Ok(match variable("TT_METAL_TESTED_SHA") {
        Some(commit) if !commit.is_empty() => Revision::new(Revision::DETACHED, commit),
        _ => Revision::new(or_unknown("GITHUB_REF_NAME"), or_unknown("GITHUB_SHA")),
    })
}
