//! The parts of the worker's own source that a script needs.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use crate::pytorch::installation::modules;

/// Each uses only those before it. No two may define the same name.
const SHARED: &[(&str, &str)] = modules!(
    "wire" "plugins" "outputs" "widening" "compiling" "contract" "randomness" "elements" "methods"
    "reproducing" "runtimes/interface" "runtimes/exporting" "runtimes/__init__"
    "runtimes/on_onnxruntime" "runtimes/on_iree"
    "rounding" "choices" "margins" "model/leaves" "model/subject" "model/expectation" "model/legs"
    "model/loading" "model/on_runtime" "model/checking" "runtimes/finding"
);
pub(super) const OF_TENSORFLOW: &[(&str, &str)] = modules!(
    "wire" "plugins" "tensorflow/elements" "methods" "tensorflow/legs" "tensorflow/reproducing"
);

/// The imports and the definitions that `text` needs, with those that they need in turn.
pub(crate) fn needed_by(text: &str) -> (BTreeSet<String>, String) {
    needed_from(SHARED, text)
}

/// The same out of other `modules`.
pub(super) fn needed_from(modules: &[(&str, &str)], text: &str) -> (BTreeSet<String>, String) {
    let statements = modules.iter().flat_map(|(_, source)| statements(source));
    let (imports, mut left): (Vec<_>, Vec<_>) = statements
        .enumerate()
        .partition(|(_, it)| it.starts_with("import ") || it.starts_with("from "));
    let mut used: HashSet<_> = words(text).collect();
    let mut taken = Vec::new();
    while let Some(next) = left.iter().position(|(_, it)| used.contains(name(it))) {
        let (place, definition) = left.remove(next);
        used.extend(words(definition));
        taken.push((place, definition));
    }
    let needed = |(_, line): (usize, &str)| {
        let (start, names) = line.rsplit_once("import ").unwrap_or_default();
        let is_used = |name: &&str| words(name).any(|it| it != "as" && used.contains(it));
        let names = names
            .split(", ")
            .filter(|name| is_used(name) && !start.starts_with("from ."));
        Vec::from_iter(names.map(|name| format!("{start}import {name}")))
    };
    let imports = imports.into_iter().flat_map(needed);
    let mut definitions = taken.into_iter().sorted().map(|(_, text)| text);
    (imports.collect(), definitions.join("\n\n\n"))
}

/// Those at the top level of a formatted module, each with the comment above it.
fn statements(source: &str) -> impl Iterator<Item = &str> {
    let code = source.splitn(3, "\"\"\"").last().unwrap_or_default();
    let starts = code
        .match_indices('\n')
        .map(|(at, _)| at + 1)
        .filter(|&at| {
            let above = code[..at].lines().next_back().unwrap_or_default();
            !code[at..].starts_with([' ', '\n', ')', ']', '}']) && !above.starts_with(['#', '@'])
        });
    starts
        .tuple_windows()
        .map(|(start, end)| code[start..end].trim_end())
}

/// The name that a statement defines.
fn name(statement: &str) -> &str {
    let code = statement.lines().filter(|it| !it.starts_with(['#', '@']));
    let mut words = code.flat_map(words);
    (words.find(|word| !matches!(*word, "def" | "class"))).unwrap_or_default()
}

/// The names in code, but for attributes and for comments that fill their lines.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_prose = |line: &&str| {
        ["#", "\"\"\""]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
    };
    let code = text.lines().filter(move |line| !is_prose(line));
    let dotted =
        code.flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.'));
    let roots = dotted.filter_map(|name| name.split('.').next());
    roots.filter(|root| !root.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_is_defined_twice() {
        for modules in [SHARED, OF_TENSORFLOW] {
            let all = modules.iter().flat_map(|(_, source)| statements(source));
            let names = all.map(name).filter(|it| !matches!(*it, "import" | "from"));
            assert_eq!(names.duplicates().collect_vec(), [""; 0]);
        }
    }

    #[test]
    fn a_script_gets_what_it_calls_and_no_more() {
        let (imports, text) = needed_by("require(binary(x, [1]))");
        assert!(imports.contains("import torch") && !imports.contains("import runpy"));
        let names = text.split("\n\n\n").map(name).join(" ");
        assert_eq!(names, "elements_of binary _pairs _too_many require");
    }
}
