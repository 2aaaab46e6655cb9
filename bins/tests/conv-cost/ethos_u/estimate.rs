use serde_json::Value;

use crate::{run, samples, tool, without_figures};

const TARGET: &str = "estimate --target ethos-u55-128";
const CHANNELS: &str = "--input-channels 24 --output-channels 40";

fn json(args: &str) -> Value {
    run(
        tool(&samples(), &format!("{TARGET} {args} --format json")),
        0,
    )
    .json()
}

#[test]
fn the_explanation() {
    let layer = format!("{CHANNELS} --field 20,20 --kernel-size 3 --padding same");
    let text = run(tool(&samples(), &format!("{TARGET} {layer}")), 0).stdout;
    insta::assert_snapshot!(without_figures(&text));
    let headline = format!("\ncycles       {}, likely", json(&layer)["cycles"]);
    assert!(text.contains(&headline), "{text}");
}

#[test]
fn every_spelling_of_a_layer_gives_velas_figure() {
    let text = r#"{"dataType":"int8","batchSize":1,"numConvGroups":1,"inputChannelsPerConvGroup":24,"outputChannelsPerConvGroup":40,"inputFieldShape":[20,20],"kernelShape":[3,3],"inputTransform":{"paddingLower":[1,1],"paddingUpper":[1,1]}}"#;
    let expected = json(text);
    // Vela 5.2.0 says 54787.
    assert!(
        expected["cycles"].as_u64().unwrap().abs_diff(54_787) < 1000,
        "{expected}"
    );
    assert_eq!(expected["macs"], 20 * 20 * 9 * 24 * 40);
    for flags in [
        "--field {20,20} --kernel-size {3,3} --padding 1",
        "--field 20 20 --kernel-size 3 --padding SAME",
        "--field=20 --field=20 --kernel-size 3x3 --padding-lower 1 --padding-upper 1,1",
    ] {
        assert_eq!(json(&format!("{CHANNELS} {flags}")), expected, "{flags}");
    }
    let piped = tool(&samples(), &format!("{TARGET} - --format json")).stdin(text);
    assert_eq!(run(piped, 0).json(), expected);
}

#[test]
fn the_position_sets_the_layouts() {
    let memory = |position| {
        let args =
            format!("{CHANNELS} --field 10,10 --memory-mode Sram_Only --position {position}");
        json(&args)["memory_bytes"].clone()
    };
    // Bricks pad 24 channels to 32, and 40 to 48.
    let expected = [24 + 40, 24 + 48, 32 + 48, 32 + 40].map(|channels| 100 * channels);
    assert_eq!(["alone", "first", "middle", "last"].map(memory), expected);
}

#[test]
fn an_impossible_layer_gets_a_clear_error() {
    let message = |flags| run(tool(&samples(), &format!("{TARGET} {CHANNELS} {flags}")), 2).stderr;
    let messages = [
        "--field 0,8",
        "--field 4,4 --kernel-size 5",
        "--field 4000000000,4000000000",
        "--field 8,8 --stride 1,1,1",
        "--field 8,8 --stride two",
        "--field 8,8 --batch-size 1.5",
        "--field 8,8 --data-type half",
        "--field 8,8 --weight-entropy 9",
    ];
    insta::assert_snapshot!(messages.map(message).concat());
}
