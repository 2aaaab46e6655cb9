//! Laws that hold for any command line.

use std::collections::BTreeSet;

use e2e_switches::{CoreLimit, Fill, Remote, Request, parse};
use proptest::prelude::*;
use proptest::sample::{select, subsequence};

use crate::{help, read, switches};

/// Each option but `--input`, `--append` and `--manual-data-dirs`, under the pattern of its values.
const OPTIONS: [(&str, &str); 16] = [
    (
        "",
        "--aclgraph --super-kernel --validate --xpu-perf --dump-on-fail --no-prof \
         --proc-no-reuse --no-memory-check --sim-report --strict",
    ),
    (
        "[-=, a-c'é]{0,5}",
        "--sheet --output --progress-output --config --testcase --operator --exclude-operator \
         --rerun --plugin --provider --platform --sim-soc --sim-cores --sim-obj --sim-output \
         --python --compile-backend --torch-device --encoding --junit --timeout --reproducers \
         --vulkan-device",
    ),
    (
        "true|No|0|-1|",
        "--eager --const --dynamic --binary --warmup --task-prof",
    ),
    (
        "[-+0]?[0-9](_?[0-9])?",
        "--testcase-count --seed --run --device --process-count --proc-timeout",
    ),
    (
        "[-^,0-9]{0,4}",
        "--testcase-index --priority --core-limit --devices --clear-ub --clear-l1 --clear-l0",
    ),
    ("0?[01]", "--fullgraph --deterministic-level"),
    ("npu|npusim|cpu", "--backend"),
    (
        "close|stat_rel_err|mixed|cosine|binary|requant|cross_check|scaled",
        "--compare",
    ),
    ("Enable|Disable|Promote|XPU", "--golden-mode"),
    ("uniform|normal", "--input-dist"),
    ("((in|OUT|golden|xpu|full),){0,2}", "--dump"),
    ("bin|npy|pt|print", "--dump-format"),
    ("[0-3]/[0-3]", "--shard"),
    ("pytorch|tensorflow", "--framework"),
    ("text|json", "--format"),
    ("onnxruntime|iree-cpu|iree-vulkan", "--runtime"),
];

fn names() -> Vec<(&'static str, &'static str)> {
    let each =
        |(values, names): (_, &'static str)| names.split(' ').map(move |name| (name, values));
    OPTIONS.into_iter().flat_map(each).collect()
}

/// Lines with sound syntax, with options in any order.
fn lines() -> impl Strategy<Value = Vec<String>> {
    let word = |(name, values): (&'static str, &'static str)| {
        values.prop_map(move |value| match values {
            "" => name.to_owned(),
            _ => format!("{name}={value}"),
        })
    };
    let options = subsequence(names(), 0..25)
        .prop_shuffle()
        .prop_flat_map(move |names| names.into_iter().map(word).collect::<Vec<_>>());
    let folders = prop::collection::vec("[a=,]{0,2}|-[0-9]|-x y|-", 0..4);
    ("[-=a ]{0,3}", options, any::<bool>(), folders).prop_map(
        |(input, mut line, append, folders)| {
            if append {
                line.iter_mut()
                    .for_each(|word| *word = word.replace("--output=", "--append="));
            }
            line.push(format!("-i={input}"));
            if !folders.is_empty() {
                line.push("--manual-data-dirs".into());
            }
            [line, folders].concat()
        },
    )
}

/// Words that are often nearly right.
fn any_word() -> impl Strategy<Value = String> {
    let name = select(names()).prop_map(|(name, _)| name);
    let value = r"[-^,_.()0-9xé ]{0,6}|[0-9]{15,41}|int8\([-0-9.e]{0,5}\)|\PC{0,4}";
    prop_oneof![
        6 => (name.clone(), value).prop_map(|(name, value)| format!("{name}={value}")),
        1 => (name, 0..9usize).prop_map(|(name, cut)| name.chars().take(cut).collect()),
        1 => "-[a-z]?.{0,3}",
    ]
}

#[test]
fn the_generator_covers_every_option() {
    let help = help();
    let (_, options) = help.split_once("Files:").unwrap();
    let entries = options.lines().filter(|line| line.get(6..8) == Some("--"));
    let listed: BTreeSet<_> = entries
        .filter_map(|line| line[6..].split(' ').next())
        .collect();
    let apart = ["--input", "--append", "--manual-data-dirs"];
    let covered = names()
        .into_iter()
        .map(|(name, _)| name)
        .chain(apart)
        .collect();
    assert_eq!(listed, covered);
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn typed_switches_print_back_to_themselves(line in lines()) {
        let typed = read(&line).unwrap();
        let again = read(typed.args()).unwrap();
        prop_assert_eq!(&again, &typed);
        prop_assert_eq!(again.args(), typed.args());
        prop_assert_eq!(shlex::split(&typed.to_string()).unwrap(), typed.args());
    }

    #[test]
    fn any_words_get_an_answer(words in prop::collection::vec(any_word(), 0..4)) {
        let outcome = parse(["-icases.csv".to_owned()].iter().chain(&words)).and_then(|request| {
            Ok(match request {
                Request::Help(help) => help,
                Request::Run(typed) => typed.resolve(Remote::Absent)?.to_string(),
            })
        });
        match outcome {
            Ok(text) => prop_assert!(text.contains("Checking")),
            Err(rejection) => prop_assert!(!rejection.errors().is_empty()),
        }
    }

    #[test]
    fn a_core_limit_prints_back(text in "[1-9]{1,9},?|[1-9]{0,9},[1-9]{1,9}") {
        let limit: CoreLimit = text.parse().unwrap();
        prop_assert_eq!(limit.to_string().parse(), Ok(limit));
    }

    #[test]
    fn a_fill_prints_back(whole: i64, real in prop::num::f64::ANY) {
        for text in [format!("int64({whole})"), format!("float64({real:e})")] {
            let fill: Fill = text.parse().unwrap();
            prop_assert_eq!(fill.to_string().parse(), Ok(fill));
        }
    }

    #[test]
    fn priorities_print_back(text in "[0-9]{1,3}-?|[0-4]?-[5-9]") {
        let read = |text: &str| switches(&format!("--priority={text}")).selection.priorities;
        let spans = read(&text);
        prop_assert_eq!(read(&spans[0].to_string()), spans);
    }
}
