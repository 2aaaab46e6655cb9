//! `op-test explain`: its streams, exit codes and JSON.

use serde_json::json;

use crate::{Run, run};

fn tool(line: &str) -> Run {
    run(line.split_whitespace())
}

#[test]
fn json_gives_each_legs_settings() {
    let done = tool("explain --format json -- -i x -d --acl --super-kernel --core-limit 8,16");
    assert_eq!(done.code, 0);
    let answer = done.json();
    assert_eq!(answer["schema_version"], 1);
    assert_eq!(answer["warnings"][0]["code"], "W1");
    let message = answer["warnings"][0]["message"].as_str().unwrap();
    assert_eq!(done.stderr, format!("warning: W1: {message}\n"));
    let legs = json!([
        {"name": "eager", "compile": null, "options": {"jit_compile": true}, "scopes": []},
        {
            "name": "aclgraph",
            "compile": {"backend": "npugraph_ex", "dynamic": false, "fullgraph": false},
            "options": {
                "static_kernel_compile": true,
                "super_kernel_optimize": true,
                "clone_input": false,
                "super_kernel_debug_options": {"debug_per_op_max_core_num": 1},
            },
            "scopes": [
                {"name": "torch_npu.npu.npugraph_ex.scope.limit_core_num", "core_limit": [8, 16]},
                {"name": "torch.npu.super_kernel_scope_begin"},
            ],
        },
        {
            "name": "dynamic",
            "compile": {"backend": "torchair", "dynamic": true, "fullgraph": false},
            "options": {"ge.aicoreNum": "8|16"},
            "scopes": [{"name": "torchair.scope.super_kernel"}],
        },
    ]);
    assert_eq!(answer["legs"], legs);
}

#[test]
fn json_gives_the_arguments_in_full() {
    let answer = tool("explain --format json -- --ti=2,0-1 --dyn -ix --seed=-5").json();
    let words = [
        "--input",
        "x",
        "--testcase-index",
        "2,0-1",
        "--dynamic",
        "true",
        "--seed=-5",
    ];
    assert_eq!(answer["arguments"], json!(words));
    assert_eq!(answer["switches"]["indexes"], json!([2, 0, 1]));
}

#[test]
fn text_options_keep_their_keys() {
    for key in [
        "sheet",
        "config",
        "provider",
        "sim_soc",
        "sim_cores",
        "sim_obj",
        "sim_output",
    ] {
        let option = key.replace('_', "-");
        let answer = tool(&format!("explain --format json -- -i x --{option} word")).json();
        assert_eq!(answer["switches"][key], "word");
    }
}

#[test]
fn a_rejection_exits_2_and_names_the_rule() {
    let text = tool("explain -- -i x --eager=false");
    assert_eq!((text.code, text.stdout.as_str()), (2, ""));
    assert!(text.stderr.starts_with("error: R2: "), "{}", text.stderr);

    let json = tool("explain --format json -- -i x --eager=false");
    assert_eq!((json.code, &json.stderr), (2, &text.stderr));
    assert_eq!(json.json()["errors"][0]["code"], "R2");
}

#[test]
fn every_help_leads_to_the_options() {
    for line in ["--help", "explain -h"] {
        assert!(
            tool(line).stdout.contains("op-test explain -- --help"),
            "{line}"
        );
    }
    for line in [
        "explain -- --help",
        "explain",
        "explain --format json -- -h",
    ] {
        let done = tool(line);
        assert_eq!(done.code, 0);
        assert!(done.stdout.contains("--core-limit <AI,VECTOR>"), "{line}");
    }
}

#[test]
fn it_has_a_version() {
    assert_eq!(
        tool("--version").stdout,
        format!("op-test {}\n", env!("CARGO_PKG_VERSION"))
    );
}
