use std::fs;

use test_support::Run;

use crate::{run, samples, tool};

fn sample() -> String {
    fs::read_to_string(samples().join("ethos-u-layers.csv")).expect("the sample")
}

fn batch(table: &str, code: i32) -> Run {
    run(tool(&samples(), "batch -").stdin(table), code)
}

fn estimates(table: &str) -> Vec<String> {
    let printed = batch(table, 0).stdout;
    printed
        .lines()
        .map(|line| line.rsplit(',').next().unwrap_or_default().into())
        .collect()
}

#[test]
fn the_table_comes_back_with_one_more_column() {
    let (table, printed) = (sample(), batch(&sample(), 0).stdout);
    let rows = printed.lines().map(|line| line.rsplit_once(',').unwrap());
    let (given, added): (Vec<_>, Vec<_>) = rows.unzip();
    assert_eq!(given, Vec::from_iter(table.lines()));
    assert_eq!(added[0], "estimated_cycles");
    // `with_data` holds such figures to Vela's.
    let json = run(tool(&samples(), "batch - --format json").stdin(table), 0).json();
    let rows = json["rows"].as_array().unwrap().iter();
    let cycles = rows.map(|row| row["estimated_cycles"].as_u64().unwrap().to_string());
    assert_eq!(added[1..], Vec::from_iter(cycles));
}

#[test]
fn a_table_as_people_save_it_gives_the_same_estimates() {
    let table = sample();
    let (header, rows) = table.split_once('\n').unwrap();
    let with_estimates = batch(&table, 0).stdout;
    for variant in [
        table.replace(',', ";").replace('.', ","),
        table.replace(',', "\t").replace('\n', "\r\n"),
        format!(
            "\u{feff}Layers, second try\n\n{}\n,,,\n{rows}\n\n",
            header.to_uppercase().replace('_', " ")
        ),
        table
            .replace("CONV_2D", "conv_2d")
            .replace("SAME", " same ")
            .replace(",3,3,", ",3.0,3.00,"),
        with_estimates.clone(),
    ] {
        assert_eq!(estimates(&variant), estimates(&table), "{variant}");
    }
    assert_eq!(batch(&with_estimates, 0).stdout, with_estimates);
}

#[test]
fn a_row_on_the_cpu_has_no_estimate_and_a_formula_stays_text() {
    let done = batch(
        &sample()
            .replace("SOFTMAX", "LOG_SOFTMAX")
            .replace("head", "=1+1"),
        0,
    );
    let last = done.stdout.lines().last().unwrap();
    assert!(last.starts_with("'=1+1,") && last.ends_with(",,"), "{last}");
    assert!(
        done.stderr
            .contains("<stdin>:7: LOG_SOFTMAX stays on the CPU"),
        "{}",
        done.stderr
    );
}

#[test]
fn a_mistyped_model_name_that_cuts_a_network_is_pointed_out() {
    let table = sample();
    assert_eq!(
        estimates(&table.replacen("\nstem", "\nStem", 1)),
        estimates(&table)
    );
    let warning = batch(&table.replacen("\nstem", "\nstem.", 1), 0).stderr;
    assert!(
        warning.contains("<stdin>:3: the layers count on"),
        "{warning}"
    );
}

#[test]
fn a_network_that_is_short_of_sram_is_pointed_out() {
    // Vela 5.2.0's cycles. Only the larger cache has room for a copy of the input.
    for (arena, vela, is_tight) in [("", 19_713, false), ("1000", 26_249, true)] {
        let table = format!(
            "accelerator,op,ifm_h,ifm_w,ifm_c,ofm_h,ofm_w,ofm_c,k_h,k_w,system_config,arena
             ethos-u85-256,CONV_2D,12,12,64,12,12,128,1,1,Ethos_U85_SYS_DRAM_Mid,{arena}"
        );
        let ours: u64 = estimates(&table)[1].parse().unwrap();
        assert!(ours.abs_diff(vela) < vela / 20, "{ours}, not {vela}");
        let warning = batch(&table, 0).stderr;
        assert_eq!(warning.contains(":2: SRAM is tight"), is_tight, "{warning}");
    }
}

#[test]
fn groups_and_the_type_of_data_count() {
    let table = |groups, dtype| {
        format!(
            "accelerator,op,ifm_h,ifm_w,ifm_c,ofm_h,ofm_w,ofm_c,k_h,k_w,padding,groups,dtype
             H128,CONV_2D,32,32,64,32,32,64,3,3,SAME,{groups},{dtype}"
        )
    };
    // Vela 5.2.0's cycles.
    for (groups, dtype, vela) in [
        ("", "", 305_972),
        ("8", "int8", 60144),
        ("1", "INT16", 593_462),
        ("8", "int16", 101_056),
    ] {
        let ours: u64 = estimates(&table(groups, dtype))[1].parse().unwrap();
        assert!(ours.abs_diff(vela) < vela / 10, "{ours}, not {vela}");
    }
    assert!(
        batch(&table("5", ""), 2)
            .stderr
            .contains("groups that divide the input channels")
    );
    assert!(
        batch(&table("", "int7"), 2)
            .stderr
            .contains("for dtype, found `int7`")
    );
    assert!(
        batch(&table("", "float32"), 0)
            .stderr
            .contains("its data is floating-point")
    );
}

#[test]
fn a_bad_table_is_traced_to_its_line() {
    let messages = [
        ("accelerator", "npu"),
        ("ifm_c", "depth"),
        (
            "\nstem,ethos-u55-128,Ethos_U55_High_End_Embedded,Shared_Sram,1,",
            "\n\nstem,ethos-u55-128,Ethos_U55_High_End_Embedded,Shared_Sram,one,",
        ),
        ("u85-256", "u85-265"),
        ("48,48,32", "48,0,32"),
        ("256,6,6,1", "256,7,7,1"),
        ("RELU,6.9", "RELU,69"),
        ("NONE,7.5", "NONE"),
        ("48,48,16,48,48,16", "48,48,16,48,48,1"),
        ("6,6,256,1,1,256", "6,6,256,1,1,128"),
        ("1,1,256,1,1,100", "1,1,256,1,1,1.000"),
    ];
    let messages = messages.map(|(good, bad)| batch(&sample().replace(good, bad), 2).stderr);
    insta::assert_snapshot!(messages.concat());
}
