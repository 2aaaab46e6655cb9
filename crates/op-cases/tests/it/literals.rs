use op_cases::Literal;
use proptest::collection::vec;
use proptest::prelude::*;

fn literals() -> impl Strategy<Value = Literal> {
    let leaves = prop_oneof![
        Just(Literal::None),
        any::<bool>().prop_map(Literal::Bool),
        any::<i64>().prop_map(|value| Literal::Int(value.into())),
        any::<f64>().prop_map(Literal::Float),
        any::<String>().prop_map(Literal::Str),
    ];
    leaves.prop_recursive(3, 20, 4, |inner| {
        prop_oneof![
            vec(inner.clone(), 0..4).prop_map(Literal::Tuple),
            vec(inner.clone(), 0..4).prop_map(Literal::List),
            vec((inner.clone(), inner), 0..2).prop_map(Literal::Dict),
        ]
    })
}

proptest! {
    #![proptest_config(test_support::seeded())]

    #[test]
    fn what_is_printed_reads_back(literal in literals()) {
        prop_assert_eq!(literal.to_string().parse(), Ok(literal));
    }

    #[test]
    fn no_text_panics(text in r"([-+*/%<>(),:'é\\ .\[\]{}0-9ejx]|int|inf){0,16}") {
        let _ = text.parse::<Literal>();
    }
}

#[test]
fn a_cell_past_a_limit_is_refused() {
    let deep = ["(", "-", "2**", "[{1:"].map(|opening| opening.repeat(100_000));
    for cell in deep
        .iter()
        .map(String::as_str)
        .chain(["(1,)*10**12", "[[0]*2000]*2000", "9**99"])
    {
        assert!(
            cell.parse::<Literal>()
                .unwrap_err()
                .message
                .contains("at most")
        );
    }
}

mod with_data {
    use op_cases::Literal;
    use serde_json::Value;

    fn untagged(value: &Value) -> Literal {
        let float = |text: &Value| text.as_str().unwrap().parse().unwrap();
        let all = |items: &Value| items.as_array().unwrap().clone();
        let Some((tag, content)) = value.as_object().and_then(|tagged| tagged.iter().next()) else {
            let text = value.as_str().map(|text| Literal::Str(text.into()));
            return text
                .or(value.as_bool().map(Literal::Bool))
                .unwrap_or(Literal::None);
        };
        match tag.as_str() {
            "int" => Literal::Int(content.as_str().unwrap().parse().unwrap()),
            "float" => Literal::Float(float(content)),
            "complex" => Literal::Complex(float(&content[0]), float(&content[1])),
            "tuple" => Literal::Tuple(all(content).iter().map(untagged).collect()),
            "list" => Literal::List(all(content).iter().map(untagged).collect()),
            _ => Literal::Dict(
                all(content)
                    .iter()
                    .map(|pair| (untagged(&pair[0]), untagged(&pair[1])))
                    .collect(),
            ),
        }
    }

    #[test]
    #[ignore = "needs the data folder"]
    fn cells_have_the_values_that_python_gives() {
        for vector in test_support::data_jsonl("e2e-switches/cell-literals.jsonl") {
            let found = vector["cell"].as_str().unwrap().parse::<Literal>().ok();
            // As text, in which NaNs are equal and the zeros are not.
            assert_eq!(
                format!("{found:?}"),
                format!("{:?}", vector.get("value").map(untagged))
            );
        }
    }
}
