//! The list of kernels is TFLite Micro's.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs};

use tflite_graph::is_builtin;
use tflm_arena::Kernel;

use crate::probe::script;

#[test]
#[ignore = "needs tflite-micro"]
fn the_built_in_kernels_are_those_of_the_library() {
    let offered = script("offered.py", &[""; 0]);
    let ours = Kernel::all().map(|it| it.name).filter(|it| is_builtin(it));
    assert_eq!(
        BTreeSet::from_iter(ours),
        offered.iter().map(String::as_str).collect()
    );
}

#[test]
#[ignore = "needs TFLite Micro's headers"]
fn each_method_of_the_real_resolver_adds_its_operator() {
    let folder = env::var_os("TFLM_HEADERS").expect("source .ci/tools.sh");
    let path = Path::new(&folder).join("tensorflow/lite/micro/micro_mutable_op_resolver.h");
    let header = fs::read_to_string(path).unwrap();
    let mut newer = Vec::new();
    for Kernel { name, method, .. } in Kernel::all() {
        let mut methods = header.split("TfLiteStatus ");
        let Some(body) = methods.find(|it| it.starts_with(&format!("{method}("))) else {
            newer.push(*name);
            continue;
        };
        let added = match *name {
            "ethos-u" => "GetString_ETHOSU".into(),
            _ if is_builtin(name) => format!("BuiltinOperator_{name},"),
            _ => format!("\"{name}\","),
        };
        assert!(body.contains(&added), "{method} does not add {name}");
    }
    let expected = [
        "DYNAMIC_UPDATE_SLICE",
        "REDUCE_ALL",
        "REDUCE_MIN",
        "REVERSE_V2",
        "TFLM_DECODE",
    ];
    assert_eq!(newer, expected);
}
