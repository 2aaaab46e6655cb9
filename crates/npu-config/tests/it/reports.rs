//! Vela's CSV files, and budgets.

use npu_config::{Accelerator, LayerReport, Layout, Memory, Summary, Usage};

const SUMMARY: &str = "\
network,accelerator_configuration,system_config,memory_mode,inference_time,sram_memory_used,\
dram_memory_used,on_chip_flash_memory_used,off_chip_flash_memory_used,nn_macs,cycles_total
\"net,2\",Ethos_U55_64,Board,Sram_Only,0.002,1.5,0.0,0.25,0.0,7000,800000.5
";

const LAYERS: &str = "\
Original Operator,NNG Operator,Target,Staging Usage,Op Cycles,NPU,SRAM AC,DRAM AC,OnFlash AC,OffFlash AC,MAC Count,Name
Conv2D,Conv2D,NPU,4096,90,80,1,2,3,90,5000,a;b,c
Softmax,Passthrough,CPU,0,0,0,0,0,0,0,0,out
";

fn summary(text: &str) -> Result<Summary, String> {
    Summary::parse("s.csv", text).map_err(|error| match error.span() {
        Some(span) => format!("{}: {error}", span.line),
        None => error.to_string(),
    })
}

#[test]
fn a_summary_is_read_by_column_into_bytes() {
    let summary = summary(SUMMARY).unwrap();
    assert_eq!(summary.network, "net,2");
    assert_eq!(summary.accelerator, Accelerator::U55_64);
    assert_eq!((summary.cycles, summary.latency_s), (800_001, 0.002));
    assert_eq!(summary.used_bytes(Memory::Sram), 1536);
    assert_eq!(summary.number("nn_macs"), Some(7000.0));
}

#[test]
fn a_summary_that_went_through_a_spreadsheet_reads_the_same() {
    let (header, row) = SUMMARY.split_once('\n').unwrap();
    let separated = |by| {
        SUMMARY
            .replace(',', by)
            .replace(&format!("net{by}"), "net,")
    };
    for text in [
        format!("\u{feff}{}", SUMMARY.replace('\n', "\r\n")),
        format!("Results, March\n\n{}\n,,,\n{row}\n", header.to_uppercase()),
        separated(";"),
        separated(";").replace('.', ","),
        separated("\t"),
        separated("|"),
        SUMMARY.trim_end().into(),
    ] {
        assert_eq!(summary(&text), summary(SUMMARY), "{text}");
    }
}

#[test]
fn a_bad_summary_is_traced_to_its_line() {
    let (header, row) = SUMMARY.split_once('\n').unwrap();
    for (text, expected) in [
        (LAYERS.into(), "s.csv: expected Vela's summary"),
        (header.into(), "1: expected a row below the header"),
        (SUMMARY.to_owned() + row, "3: expected one row"),
        (
            SUMMARY.replace(",7000,800000.5", ""),
            "2: expected 11 cells",
        ),
        (
            SUMMARY.replace("1.5", "-1.5"),
            "2: expected a number from 0 for \"sram_memory_used\"",
        ),
        (
            SUMMARY.replace("0.002", "NaN"),
            "2: expected a finite number for \"inference_time\"",
        ),
        (
            SUMMARY.replace("dram_", "ddr_"),
            "1: expected a column named \"dram_memory_used\"",
        ),
        (
            SUMMARY
                .replace("nn_macs", "core_clock")
                .replace("7000,800000.5\n", "4e8,80000"),
            "2: expected 800000 cycles, found 80000 and no line end",
        ),
    ] {
        let error = summary(&text).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn a_layers_name_may_hold_unquoted_commas() {
    let [convolution, softmax] = &LayerReport::parse_all("l.csv", LAYERS).unwrap()[..] else {
        panic!()
    };
    assert_eq!(convolution.name, "a;b,c");
    let figures = (
        convolution.sram_bytes,
        convolution.cycles,
        convolution.npu_cycles,
    );
    assert_eq!(figures, (4096, 90, 80));
    let access = Memory::ALL.iter().map(|&it| convolution.access_cycles(it));
    assert!(access.eq([1, 2, 3, 90]));
    assert_eq!((convolution.on_cpu, softmax.on_cpu), (false, true));
}

/// Vela 5.2.0's default core writes such a name bare, and its legacy core in quotes.
#[test]
fn a_layers_name_may_hold_line_ends_but_a_row_that_is_cut_short_is_no_name() {
    let names = |text: &str| {
        let layers = LayerReport::parse_all("l.csv", text);
        layers.map(|layers| Vec::from_iter(layers.into_iter().map(|layer| layer.name)))
    };
    for written in ["a\n\n1,b", "\"a\n\n1,b\""] {
        let found = names(&LAYERS.replace("a;b,c", written));
        assert_eq!(found.unwrap(), ["a\n\n1,b", "out"]);
    }
    for cut in ["Add,Add,NPU,4096\n", "Add,Ad"] {
        let error = names(&format!("{LAYERS}{cut}")).unwrap_err();
        assert_eq!(error.span().unwrap().line, 4);
    }
}

#[test]
fn layers_that_went_through_a_spreadsheet_are_never_misread() {
    let layers = |text: &str| LayerReport::parse_all("l.csv", text);
    assert_eq!(layers(&LAYERS.replace('\n', "\r")), layers(LAYERS));

    let grouped = LAYERS.replace(',', ";").replace("4096", "4.096");
    let totalled = format!("{LAYERS}Total,,,4096,90,80,1,2,3,90,5000,\n");
    for (text, line, cause) in [(grouped, 2, "thousands"), (totalled, 4, "NNG Operator")] {
        let error = layers(&text.replace('\n', "\r\n")).unwrap_err();
        assert_eq!(error.span().unwrap().line, line);
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn constants_that_are_shown_as_flash_count_as_sram_when_all_is_in_sram() {
    let usage = |layout| Usage::reported(&summary(SUMMARY).unwrap(), layout);
    let sizes = |usage: Usage| (usage.arena_cache_bytes, usage.sram_bytes, usage.flash_bytes);
    assert_eq!(sizes(usage(Layout::SramOnly)), (1536, 1792, 0));
    assert_eq!(sizes(usage(Layout::Shared)), (1536, 1536, 256));
}

mod with_data {
    use test_support::data_text;

    use super::*;

    /// The expected figures are those that Vela printed in the same runs.
    #[test]
    #[ignore = "needs the data folder"]
    fn the_reports_of_both_cores_agree_with_what_vela_printed() {
        let high_end = "Ethos_U55_High_End_Embedded";
        for (run, system) in [
            ("legacy-u55-128", high_end),
            ("regor-u55-128", high_end),
            ("regor-u55-128-cpu-fallback", high_end),
            ("regor-u85-256", "Ethos_U85_SYS_DRAM_Low"),
        ] {
            let text = |name: &str| data_text(&format!("npu-config/vela-output/{run}/{name}"));
            let stdout = text("stdout.txt");
            let printed = |label| {
                let rest = stdout.lines().find_map(|line| line.strip_prefix(label));
                let figure = rest.unwrap().split_whitespace().next();
                figure.unwrap().parse::<f64>().unwrap()
            };
            let summary = summary(&text(&format!("kws_ref_model_summary_{system}.csv"))).unwrap();
            let layers = LayerReport::parse_all("l.csv", &text("kws_ref_model_per-layer.csv"));
            let layers = layers.unwrap();

            let cycles = printed("Total cycles");
            assert!((summary.cycles as f64 - cycles).abs() <= 1.0, "{run}");
            let summed: u64 = layers.iter().map(|layer| layer.cycles).sum();
            assert!(
                (summed as f64 - cycles).abs() <= layers.len() as f64,
                "{run}"
            );
            let kib = summary.used_bytes(Memory::Sram) as f64 / 1024.0;
            assert!((kib - printed("Total SRAM used")).abs() <= 0.005, "{run}");
            let macs: u64 = layers.iter().map(|layer| layer.macs).sum();
            assert_eq!(macs as f64, printed("Neural network macs"), "{run}");
            let on_cpu = layers.iter().filter(|layer| layer.on_cpu).count();
            assert_eq!(on_cpu as f64, printed("CPU operators ="), "{run}");
        }
    }
}
