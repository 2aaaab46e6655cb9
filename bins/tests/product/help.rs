//! Help, versions, manuals and completions.

use std::fs;

use itertools::chain;

use crate::{DROP_INS, TOOLS, printed};

/// The commands that the help of `tool` lists.
fn commands(tool: &str) -> Vec<String> {
    let help = printed(&format!("{tool} -h"));
    let list = help
        .split("\n\n")
        .find_map(|block| block.strip_prefix("Commands:\n"));
    let lines = list
        .unwrap()
        .lines()
        .filter(|line| !line.starts_with("   "));
    let names = lines.filter_map(|line| line.split_whitespace().next());
    names
        .filter(|&name| name != "help")
        .map(String::from)
        .collect()
}

/// The long options that `help` describes.
fn options(help: &str) -> impl Iterator<Item = &str> {
    let lines = help.lines().filter(|line| !line.starts_with("       "));
    let lines = lines
        .map(str::trim_start)
        .filter(|line| line.starts_with('-'));
    lines.filter_map(|line| {
        let option = line
            .split(' ')
            .take(2)
            .find(|word| word.starts_with("--"))?;
        option.split(['[', '=', ',', '.']).next()
    })
}

#[test]
fn every_tool_has_the_packages_version() {
    for tool in chain(TOOLS, DROP_INS) {
        let expected = format!("{tool} {}\n", env!("CARGO_PKG_VERSION"));
        assert_eq!(printed(&format!("{tool} --version")), expected);
    }
}

#[test]
fn every_help_ends_in_examples_of_its_command() {
    let of_tool = |tool| {
        commands(tool)
            .into_iter()
            .map(move |name| format!("{tool} {name}"))
    };
    let tools = chain(TOOLS, DROP_INS).map(String::from);
    for command in tools.chain(TOOLS.into_iter().flat_map(of_tool)) {
        for flag in ["-h", "--help"] {
            let help = printed(&format!("{command} {flag}"));
            let last = help.trim_end().rsplit("\n\n").next().unwrap();
            assert!(
                last.starts_with("Examples:\n") && last.contains(&command),
                "{help}"
            );
        }
    }
}

#[test]
fn every_command_has_a_manual_page_with_its_options() {
    let folder = tempfile::tempdir().unwrap();
    for tool in TOOLS {
        printed(&format!("{tool} man -o '{}'", folder.path().display()));
        let page =
            |name: &str| fs::read_to_string(folder.path().join(format!("{name}.1"))).unwrap();
        assert_eq!(printed(&format!("{tool} man")), page(tool));
        for command in commands(tool) {
            let page = page(&format!("{tool}-{command}")).replace("\\-", "-");
            assert!(page.contains(".SH EXAMPLES"), "{page}");
            for option in options(&printed(&format!("{tool} {command} --help"))) {
                assert!(page.contains(option), "{option}: {page}");
            }
        }
    }
    for tool in DROP_INS {
        let page = printed(&format!("{tool} --man"));
        assert!(
            page.contains(&format!(".TH {tool} 1")) && page.contains(".SH EXAMPLES"),
            "{page}"
        );
    }
}

/// What bash offers for the last of `words`, once it has read what `setup` prints.
fn completed(setup: &str, words: &str) -> String {
    printed(&format!(
        r#"source <({setup})
        COMP_WORDS=({words}) && COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        function=$(complete -p "$COMP_WORDS" | sed 's/.*-F \([^ ]*\).*/\1/')
        $function "$COMP_WORDS" "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"
        echo -n "${{COMPREPLY[@]}}""#
    ))
}

#[test]
fn bash_completes_commands_options_and_values() {
    for (tool, typed, expected) in [
        ("conv-cost", "est", "estimate"),
        ("npu-config", "fit --sra", "--sram"),
        ("op-test", "e2e --super", "--super-kernel"),
        ("op-test", "shrink --reprod", "--reproducers"),
        ("perf-report", "check --format ju", "junit"),
        ("vulkan-target", "flags --mode pre", "preset"),
    ] {
        let setup = format!("{tool} completions bash");
        assert_eq!(completed(&setup, &format!("{tool} {typed}")), expected);
    }
    let setup = "merge-perf-results --completions bash";
    assert_eq!(
        completed(setup, "merge-perf-results --up"),
        "--upper-threshold"
    );
}

#[test]
fn the_other_shells_get_every_command() {
    for tool in TOOLS {
        for shell in ["zsh", "fish", "powershell", "elvish"] {
            let script = printed(&format!("{tool} completions {shell}"));
            assert!(
                commands(tool).iter().all(|name| script.contains(name)),
                "{script}"
            );
        }
    }
}
