//! Files as people save them, and files that are wrong.

use itertools::Itertools;
use perf_report::{Key, Measurement, Metric, Reader, Report, Revision, Row, Rows, Schema, Shard};

const HEADER: &str = "Model, Setting, Batch, Inference Time (sec), Expected Inference Time (sec)";

fn report() -> String {
    format!("branch: main \nhash: c0ffee \n{HEADER} \nnet, s, 8, 0.5, 0.25\n")
}

#[test]
fn other_spellings_give_the_same_report() {
    let time = Measurement::new(Metric::InferenceTime, 0.5).with_expected(0.25);
    let row = Row::new(Key::new("net", "s", 8).unwrap()).with(time);
    let expected = Report::new(Schema::EndToEnd, Revision::new("main", "c0ffee"), [row]);
    let text = report();
    let quote = |line: &str| format!("\"{}\"", line.replace(", ", "\",\""));
    for variant in [
        text.clone(),
        format!("\u{feff}{text}"),
        text.replace('\n', "\r\n"),
        text.replace('\n', "\r"),
        text.replace(", ", ","),
        text.replace(", ", " ;").replace("main ", "main;;;;"),
        text.replace(", ", "\t"),
        text.replace('\n', ",,\n"),
        text.replace('\n', "\n\n , ,\n"),
        text.replace(HEADER, &HEADER.to_uppercase()),
        text.replace(" 8,", " 8.0,").replace("0.5", "5E-1"),
        text.lines().map(quote).join("\n"),
        text.lines()
            .map(|line| line.rsplit(", ").join(","))
            .join("\n"),
        format!("Nightly results, March\n{text}"),
    ] {
        assert_eq!(variant.parse().as_ref(), Ok(&expected), "{variant}");
    }
}

#[test]
fn a_target_is_found_whatever_the_spaces_and_brackets_in_its_name() {
    let clean: Report = report().parse().unwrap();
    for header in [
        HEADER.replace('(', "（").replace(')', "）"),
        HEADER.replace("Expected ", "Expected\u{a0}"),
        HEADER.replace("Expected ", "Expected  "),
        HEADER.replace(" (", "("),
        format!("\u{feff}{HEADER}"),
        "model,setting,batch,inference_time_sec,expected_inference_time_sec".to_owned(),
    ] {
        let read = report().replace(HEADER, &header).parse();
        assert_eq!(read.as_ref(), Ok(&clean), "{header}");
    }
    for name in [
        "Inference Time (ms)",
        "Inference Time (sec) 2",
        "型号 Model",
    ] {
        assert!(matches!(name.parse(), Ok(Metric::Other { .. })), "{name}");
    }
}

#[test]
fn text_in_an_added_column_is_kept() {
    let text =
        "Model, Setting, Batch, Watts, Notes\na, , 1, 75, \"rerun, twice\"\nb, , 1, 80 W, unknown";
    let shard: Shard = text.parse().unwrap();
    assert_eq!(shard.to_string(), text);

    let (row, watts) = (shard.rows()[1].clone(), "Watts".parse().unwrap());
    assert_eq!(row.remarks().collect_vec(), [(&watts, "80 W")]);
    assert_eq!(row.with(Measurement::new(watts, 80.0)).remarks().count(), 0);
}

#[test]
fn an_error_marks_its_cause() {
    let row = |row: &str| format!("{HEADER}\r\n{row}");
    let texts = [
        String::new(),
        "just a title".to_owned(),
        "net, s, 8, 0.5, 0.25".to_owned(),
        "Model, Batch, Cores\nnet, 1, 2".to_owned(),
        "Model, Setting, Batch, Expected Cores".to_owned(),
        format!("{HEADER}, MODEL"),
        format!("{HEADER}{}", ",".repeat(252)),
        format!("{HEADER},\nnet, s, 8, 0.5, 0.25, note"),
        "Model, Setting, Batch, Cores, Expected Cores\nnet, s, 8, all, 64".to_owned(),
        "Model, Setting, Batch, First Run (sec)\nnet, s, 8, slow".to_owned(),
        row(""),
        row("net, a,b, 8, 0.5, 0.25"),
        row("net, s, 8, 0.5"),
        row("net, \"s, 8, 0.5, 0.25"),
        row(", s, 8, 0.5, 0.25"),
        row("net, s, 8.5, 0.5, 0.25"),
        row("net, s, 8, unknown, 0.25"),
        row("net, s, 8, 0.5, \"1,250\""),
    ];
    let messages = texts.iter().map(|text| {
        let error = text.parse::<Shard>().unwrap_err();
        let marked = &text[error.span().unwrap()];
        format!("{}: {error}\n   [{marked:.40}]", error.line().unwrap())
    });
    insta::assert_snapshot!(messages.format("\n").to_string());
}

#[test]
fn a_bad_line_hides_no_other() {
    let text = format!(
        "{HEADER}\na, , 1, 1, 1\nb, \"open, 1, 1, 1\nc, , 1, 1, 1\n\
         Model, Batch\nd, 1\n{HEADER}\ne, , 1, 1, 1"
    );
    let read = Rows::new(&text).map(|row| match row {
        Ok(row) => row.key().model().to_owned(),
        Err(error) => format!("line {}", error.line().unwrap()),
    });
    assert_eq!(read.collect_vec(), ["a", "line 3", "c", "line 5", "e"]);
}

#[test]
fn joined_reports_keep_their_own_revisions_and_schemas() {
    let text = report() + "hash: beef \nModel, Setting, Batch, Cores \nold, , 1, 64\n";
    let mut rows = Rows::new(&text);
    for (line, schema, branch, commit) in [
        ("net, s, 8, 0.5, 0.25", Schema::EndToEnd, "main", "c0ffee"),
        ("old, , 1, 64", Schema::Device, "detached HEAD", "beef"),
    ] {
        rows.next().unwrap().unwrap();
        assert_eq!(&text[rows.span()], line);
        assert_eq!(rows.schema(), Some(schema));
        assert_eq!(rows.revision(), Some(&Revision::new(branch, commit)));
    }
    assert_eq!(rows.next(), None);

    assert_eq!(text.parse::<Report>().unwrap_err().line(), Some(7));
    assert_eq!(report().repeat(2).parse::<Report>().unwrap().rows.len(), 2);
}

#[test]
fn a_reader_carries_nothing_from_one_text_to_the_next() {
    let odd = ["net, s, 8, 0.5, 0.25", "Model, Batch\nnet, 8", ""].map(str::to_owned);
    let layouts = (0..40).map(|n| format!("Model; Setting; Batch; C{n}\nnet; s; 8; {n}"));
    let texts = layouts.chain([report()]).chain(odd).collect_vec();
    let mut reader = Reader::new();
    for text in texts.iter().chain(texts.iter().rev()) {
        let (mut rows, mut alone) = (reader.rows(text), Rows::new(text));
        assert!(rows.by_ref().eq(&mut alone), "{text}");
        assert_eq!(rows.revision(), alone.revision());
    }
}

#[test]
fn a_report_needs_a_revision() {
    let error = HEADER.parse::<Report>().unwrap_err();
    assert!(error.to_string().contains("\"hash:\" line"), "{error}");
}

proptest::proptest! {
    #![proptest_config(test_support::seeded())]

    /// A space at the end of a row means nothing, but sends it down the general path.
    #[test]
    fn the_quick_path_reads_what_the_general_one_does(
        key in r#"[ab' ="é]{0,3},[ab" ]{0,2}, ?\+?[0-9]{1,2}"#,
        cells in r"(, ?([0-9]{1,9}(\.[0-9]{0,8})?|[0-9]{1,4}|unknown)){3}(,1|e3|x)?",
    ) {
        let read = |end: &str| {
            let text = format!("{HEADER}, Watts\n{key}{cells}{end}");
            Rows::new(&text).map(Result::ok).collect_vec()
        };
        proptest::prop_assert_eq!(read(""), read(" "));
    }
}

#[test]
fn a_cause_that_names_its_file_is_placed_once() {
    for (cause, expected) in [
        ("a.csv:7: bad: very", "a.csv:7: bad: very"),
        ("a.csv: bad", "a.csv: bad"),
        ("a.csv.gz: bad", "a.csv: a.csv.gz: bad"),
    ] {
        let mut intake = perf_report::Intake::new(None);
        intake.fail("a.csv", cause);
        assert_eq!(intake.finish().unwrap().faults()[0].to_string(), expected);
    }
}

#[test]
fn counts_that_may_have_a_mark_between_thousands_are_refused() {
    for (name, separator, cell) in [
        ("AVG DEVICE KERNEL DURATION [ns]", ";", "84,604"),
        ("total cycles", "\t", "84.604"),
    ] {
        let shard =
            format!("Model|Setting|Batch|{name}|Upper Threshold {name}\nm|s|1|{cell}|900\n");
        let error = shard.replace('|', separator).parse::<Shard>().unwrap_err();
        assert!(error.to_string().contains("thousands"), "{error}");

        let history =
            format!("series|commit|value|unit\nk|c1|{cell}|cycles\n").replace('|', separator);
        let read = |text: &str| perf_report::CsvColumns::default().read(text.as_bytes());
        assert!(
            read(&history)
                .unwrap_err()
                .to_string()
                .contains("thousands")
        );
        assert!(read(&history.replace("cycles", "ms")).is_ok());
    }
}
