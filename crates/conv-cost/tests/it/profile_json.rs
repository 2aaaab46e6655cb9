//! The `conv-profile/1` format.

use conv_cost::{Bytes, Profile, Program, ProgramKind, Step, Variable};
use proptest::collection::vec;
use proptest::prelude::*;
use serde_json::json;

const PROFILE: &str = r#"{"format": "conv-profile/1", "tiles": 2, "programs": [
{"id": 7, "type": "OnTileExecute", "name": "é", "children": [], "vars": []},
{"id": 8, "type": "Repeat", "name": "", "children": [7], "vars": []}
], "steps": [
{"program": 7, "cyclesByTile": [10, 20]},
{"program": 7, "cyclesByTile": [30, 40]}
]}"#;

const KINDS: [(&str, ProgramKind); 5] = [
    ("Repeat", ProgramKind::Repeat),
    ("DoExchange", ProgramKind::Exchange),
    ("OnTileExecute", ProgramKind::Compute),
    ("Sequence", ProgramKind::Other),
    ("StreamCopy", ProgramKind::Other),
];

#[test]
fn an_error_is_placed_on_its_line() {
    let cases = [
        (
            "profile/1",
            "profile/2",
            1,
            r#"found the format `conv-profile/2`"#,
        ),
        (
            r#""id": 8"#,
            r#""id": 7"#,
            3,
            "expected a new program id, found 7 again",
        ),
        (
            "[7]",
            "[9]",
            3,
            "expected the id of a listed program, found 9",
        ),
        (r#""name": "", "#, "", 3, "missing field `name`"),
        (
            r#"7, "cyclesByTile": [30"#,
            r#"6, "cyclesByTile": [30"#,
            6,
            "listed program, found 6",
        ),
        ("30, 40", "30", 6, "expected cycles for 2 tiles, found 1"),
        ("30, 40", "30, -40", 6, "expected a whole number"),
        ("20", "2.5", 5, "expected a whole number"),
        ("\n]}", "", 6, "EOF"),
    ];
    for (good, bad, line, message) in cases {
        let text = PROFILE.replace(good, bad);
        let error = Profile::from_json(&text).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
        let before = &text[..error.span().unwrap().start];
        assert_eq!(before.matches('\n').count() + 1, line, "{error}");
    }
}

#[test]
fn every_truncation_is_refused_with_a_span() {
    for (end, _) in PROFILE.char_indices() {
        let span = Profile::from_json(&PROFILE[..end]).unwrap_err().span();
        assert!(PROFILE[..end].get(span.unwrap()).is_some());
    }
}

#[test]
fn further_fields_are_ignored_however_deep() {
    let notes = format!(
        r#"{{"notes": {}{}, "#,
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    let annotated = Profile::from_json(&PROFILE.replacen('{', &notes, 1));
    assert_eq!(annotated, Ok(Profile::from_json(PROFILE).unwrap()));
}

/// A program's index into [`KINDS`], name, children and variables.
type Parts = (usize, String, Vec<u64>, Vec<(String, u64, bool)>);

fn any_parts() -> impl Strategy<Value = Parts> {
    let variable = (".{0,9}", any::<u64>(), any::<bool>());
    (
        0..KINDS.len(),
        ".{0,9}",
        vec(0..4_u64, 0..3),
        vec(variable, 0..3),
    )
}

/// One profile of three tiles, as JSON and as a value.
fn both_forms(parts: Vec<Parts>, runs: &[(u64, [u64; 3])]) -> (String, Profile) {
    let (mut programs, mut printed) = (Vec::new(), Vec::new());
    for (id, (kind, name, children, variables)) in (0..).zip(parts) {
        let (kind_name, kind) = KINDS[kind];
        let mut program = Program::new(id, kind, &name);
        let mut vars = Vec::new();
        for (name, bytes, live) in variables {
            vars.push(json!({"name": name, "bytes": bytes, "alwaysLive": live}));
            program
                .variables
                .push(Variable::new(name, Bytes(bytes), live));
        }
        printed.push(json!({
            "id": id, "type": kind_name, "name": name, "children": children, "vars": vars,
        }));
        program.children = children;
        programs.push(program);
    }
    let steps = Vec::from_iter(
        runs.iter()
            .map(|(id, cycles)| json!({"program": id, "cyclesByTile": cycles})),
    );
    let text = json!({
        "format": "conv-profile/1", "tiles": 3, "programs": printed, "steps": steps,
    });

    let steps = Vec::from_iter(runs.iter().map(|&(id, cycles)| Step::new(id, cycles)));
    (
        text.to_string(),
        Profile::new(3, programs, &steps).expect("a consistent profile"),
    )
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn print_then_parse(
        parts in vec(any_parts(), 4),
        runs in vec((0..4_u64, any::<[u64; 3]>()), 0..6),
    ) {
        let (text, profile) = both_forms(parts, &runs);
        prop_assert_eq!(Profile::from_json(&text), Ok(profile));
    }
}
