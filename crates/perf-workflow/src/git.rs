//! Asking git what is checked out, and what came before it.
//!
//! The search for the repository is ours, because git's own ends in the same failure whether there
//! is none, it is damaged or it belongs to another user. Given the folder, git reads it whoever owns
//! it. The commands read only references and commits, so they run nothing that its configuration names.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use perf_history::Commits;
use perf_report::Revision;

use crate::error::{Error, Result};

/// What a repository's own folder holds.
const CONTENTS: [&str; 3] = ["HEAD", "objects", "refs"];

/// `GIT_DIR`, or the nearest repository at or above the working directory and below
/// `GIT_CEILING_DIRECTORIES`. It may be damaged.
pub(crate) fn find() -> Result<Option<PathBuf>> {
    if let Some(named) = env::var_os("GIT_DIR").filter(|path| !path.is_empty()) {
        return Ok(Some(named.into()));
    }
    let start =
        env::current_dir().map_err(|it| Error::Io("find the working directory".into(), it))?;
    let ceilings = env::var_os("GIT_CEILING_DIRECTORIES").unwrap_or_default();
    let ceilings: Vec<_> = env::split_paths(&ceilings)
        .filter_map(|path| path.canonicalize().ok())
        .filter(|path| *path != start)
        .collect();
    let within_reach = |folder: &&Path| ceilings.iter().all(|ceiling| ceiling != folder);
    Ok(start
        .ancestors()
        .take_while(within_reach)
        .find_map(repository_of))
}

fn repository_of(folder: &Path) -> Option<PathBuf> {
    // What cannot be looked at may be a repository, and git will say what is wrong with it.
    let may_exist = |path: PathBuf| !matches!(path.symlink_metadata(), Err(error) if error.kind() == io::ErrorKind::NotFound);
    let dot_git = folder.join(".git");
    let is_checkout = if dot_git.is_dir() {
        CONTENTS.iter().any(|name| may_exist(dot_git.join(name)))
    } else {
        // In a worktree or a submodule it is a file that names the folder.
        may_exist(dot_git.clone())
    };
    let is_bare = || CONTENTS.iter().all(|name| folder.join(name).exists());
    is_checkout
        .then_some(dot_git)
        .or_else(|| is_bare().then(|| folder.to_owned()))
}

/// The branch and the commit of `HEAD`.
pub(crate) fn head(repository: &Path) -> Result<Revision> {
    let commit = ask(repository, &["rev-parse", "--quiet", "--verify", "HEAD"])?
        .ok_or_else(|| unreadable(repository, "expected a commit at HEAD, found none"))?;
    // Not `--short`, which answers `heads/x` if there is a tag `x` too.
    let reference = ask(repository, &["symbolic-ref", "--quiet", "HEAD"])?;
    let branch = reference.as_deref().map_or(Revision::DETACHED, |name| {
        name.strip_prefix("refs/heads/").unwrap_or(name)
    });
    Ok(Revision::new(branch, commit))
}

/// Every commit that a reference leads to.
pub(crate) fn commits(repository: &Path) -> Result<Commits> {
    let answer = |question| Ok::<_, Error>(ask(repository, question)?.unwrap_or_default());
    let is_shallow = answer(&["rev-parse", "--is-shallow-repository"])? == "true";
    // A partial clone would otherwise fetch what it lacks.
    let question = [
        "rev-list",
        "--all",
        "--date-order",
        "--parents",
        "--missing=allow-any",
    ];
    Ok(Commits::parse(&answer(&question)?, is_shallow))
}

/// What git prints, or `None` if it says that there is no such thing.
fn ask(repository: &Path, question: &[&str]) -> Result<Option<String>> {
    let mut git = Command::new("git");
    git.arg("--git-dir").arg(repository).args(question);
    let answer = git.output();
    let answer = answer.map_err(|it| unreadable(repository, &format!("cannot run git: {it}")))?;
    let text = |bytes| String::from_utf8_lossy(bytes).trim_ascii_end().to_owned();
    match answer.status.code() {
        Some(0) => Ok(Some(text(&answer.stdout))),
        Some(1) if answer.stderr.is_empty() => Ok(None),
        _ => {
            let cause = format!("git failed ({}): {}", answer.status, text(&answer.stderr));
            Err(unreadable(repository, &cause))
        }
    }
}

fn unreadable(repository: &Path, cause: &str) -> Error {
    let name = input_file::name(repository);
    Error::Environment(format!("cannot read the repository {name}: {cause}"))
}
