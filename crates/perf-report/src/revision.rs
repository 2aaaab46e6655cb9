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

    /// Whether two ids are equal, or one is a hash and the other at least its first seven digits.
    pub fn is_same_commit(a: &str, b: &str) -> bool {
        let (short, long) = if a.len() < b.len() { (a, b) } else { (b, a) };
        let is_hash =
            || matches!(long.len(), 40 | 64) && long.bytes().all(|it| it.is_ascii_hexdigit());
        a == b || (short.len() >= 7 && long.starts_with(short) && is_hash())
    }

    /// `commit` on `branch`.
    pub fn new(branch: impl Into<String>, commit: impl Into<String>) -> Self {
        Self {
            branch: branch.into(),
            commit: commit.into(),
        }
    }
}
