//! The help, manual and completions of the commands that take the words of `ttk e2e`.

use std::fs;

use crate::run;

#[test]
fn every_way_to_ask_lists_the_options_and_ends_in_examples() {
    for verb in ["e2e", "shrink"] {
        for words in [[verb, "-h"], [verb, "--help"], ["help", verb]] {
            let help = run(words).exited_with(0).stdout;
            assert!(
                help.contains(&format!("Usage: op-test {verb} -i FILE")),
                "{help}"
            );
            assert!(help.contains("--core-limit <AI,VECTOR>"), "{help}");
            let (_, examples) = help.split_once("\nExamples:\n").unwrap();
            let own = format!("  op-test {verb} -i ");
            assert!(
                examples
                    .trim_end()
                    .lines()
                    .all(|line| line.starts_with(&own)),
                "{examples}"
            );
        }
    }
}

#[test]
fn the_manual_and_the_completions_have_every_option() {
    let folder = tempfile::tempdir().unwrap();
    run(["man", "-o", folder.path().to_str().unwrap()]).exited_with(0);
    let fish = run(["completions", "fish"]).exited_with(0).stdout;
    let options = e2e_switches::options();
    assert!(options.len() > 54);
    for verb in ["e2e", "shrink"] {
        let page = fs::read_to_string(folder.path().join(format!("op-test-{verb}.1"))).unwrap();
        let page = page.replace('\\', "");
        let of_verb = format!("using_subcommand {verb}\"");
        let lines = Vec::from_iter(fish.lines().filter(|line| line.contains(&of_verb)));
        for name in options.iter().map(|option| &option.long) {
            assert!(page.contains(&format!("--{name}fR")), "{name}");
            assert!(
                lines
                    .iter()
                    .any(|line| line.contains(&format!("-l {name} "))),
                "{name}"
            );
        }
    }
    assert!(fish.contains("stat_rel_err"));
}

#[test]
fn a_time_limit_may_have_a_unit() {
    let explain = |time| {
        run([
            "explain",
            "--",
            "-i",
            "t.csv",
            "--proc-timeout",
            "9",
            "--timeout",
            time,
        ])
    };
    assert!(
        explain("2m")
            .exited_with(0)
            .stdout
            .contains(" 120 s a case")
    );
    assert!(
        explain("soon")
            .exited_with(2)
            .stderr
            .contains("--timeout: expected a time")
    );
}
