//! The branch and the commit that results are of.

/// The code that was tested. Each field takes one line of a report, and is written as it is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Revision {
    /// The branch's short name, or [`Revision::DETACHED`].
    pub branch: String,
    /// The commit's id.
    pub commit: String,
}

impl Revision {
    /// What stands for the branch when none is checked out.
    pub const DETACHED: &str = "detached HEAD";

    /// `commit` on `branch`.
    pub fn new(branch: impl Into<String>, commit: impl Into<String>) -> Self {
        Self {
            branch: branch.into(),
            commit: commit.into(),
        }
    }
}
