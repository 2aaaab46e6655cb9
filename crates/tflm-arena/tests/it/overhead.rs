//! `overhead` foresees what the model that Vela then writes needs.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::tempdir;
use tflite_graph::{Graph, Model, Operator};

use crate::probe::{DEDICATED, SHARED, Setup, arena, compiled, composed, hold_to_allocator};

fn operators<'a>(model: &'a Model) -> impl Iterator<Item = (&'a Graph<'a>, &'a Operator<'a>)> {
    let graphs = model.graphs().iter();
    graphs.flat_map(|graph| graph.operators.iter().map(move |it| (graph, it)))
}

/// Whether `left` is `source`, left to the CPU. Vela keeps the output's name, if it has one.
fn is_same(source: (&Graph, &Operator), left: (&Graph, &Operator)) -> bool {
    let output = |(graph, operator): (&Graph, &Operator)| {
        let tensor = &graph.tensors[*operator.outputs.first()?];
        Some((tensor.name.to_owned(), tensor.bytes()))
    };
    let outputs = output(source).zip(output(left));
    source.1.name() == left.1.name()
        && outputs.is_none_or(|(old, new)| old == new || (old.0.is_empty() && old.1 == new.1))
}

/// Holds the forecast for `source` to the file `compiled`, unless that has nothing for the NPU.
#[allow(clippy::print_stdout, reason = "the docs quote these figures")]
fn check(source: &Path, compiled: &Path) {
    let files = [source, compiled].map(|it| fs::read(it).expect("a file"));
    let [before, after] = [0, 1].map(|it| Model::parse(&files[it]).expect("a model"));
    let (on_npu, left): (Vec<_>, Vec<_>) =
        operators(&after).partition(|it| it.1.custom_name() == Some("ethos-u"));
    let scratch = on_npu.iter().flat_map(|(graph, operator)| {
        [2, 3].map(|it| operator.input(it).and_then(|it| graph.tensors[it].bytes()))
    });
    let Some(velas) = scratch.flatten().max() else {
        return;
    };

    let on_cpu =
        Vec::from_iter(operators(&before).map(|it| left.iter().any(|&left| is_same(it, left))));
    let [guess, bound] = tflm_arena::overhead(&before, &on_cpu);
    let real = arena(compiled).bytes() - velas;
    let figures = format!("{}: {guess} and {bound} for {real}", compiled.display());
    println!("{figures}");
    assert!(real <= bound && bound <= real * 3 / 2 + 1024, "{figures}");
    assert!(guess.abs_diff(real) <= real / 4 + 512, "{figures}");
}

/// Compiles and checks each model. Returns the names of the results that TFLite Micro refuses.
fn check_all(sources: &[PathBuf], setups: &[Setup]) -> Vec<String> {
    let folder = tempdir().expect("a folder");
    let mut results = Vec::new();
    for source in sources {
        for &setup in setups {
            let result = compiled(source, setup, folder.path()).expect("Vela compiles it");
            check(source, &result);
            results.push(result);
        }
    }
    hold_to_allocator(&results, 1024)
}

#[test]
#[ignore = "needs Vela and tflite-micro"]
fn composed_models_need_what_was_foreseen() {
    let folder = tempdir().unwrap();
    let refused = check_all(
        &composed(folder.path(), &["mixed", "3"]),
        &[SHARED, DEDICATED],
    );
    assert_eq!(refused, [""; 0]);
}

mod with_data {
    use super::*;
    use crate::probe::published;

    #[test]
    #[ignore = "needs Vela, tflite-micro and the data folder"]
    fn models_with_state_need_what_was_foreseen() {
        let names = [
            "tflm_keyword_scrambled",
            "tflm_trained_lstm_int8",
            "mww_okay_nabu",
        ];
        let sources = names.map(|it| test_support::data(&format!("zoo/models/{it}.tflite")));
        assert_eq!(check_all(&sources, &[SHARED, DEDICATED]), [""; 0]);
    }

    #[test]
    #[ignore = "needs Vela, tflite-micro and the data folder"]
    fn exhaustive_published_models_need_what_was_foreseen() {
        let sources = published(&["zoo/models", "npu-config/models"]);
        assert_eq!(check_all(&sources, &[SHARED, DEDICATED]), [""; 0]);
    }
}
