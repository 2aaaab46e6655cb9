//! A build that release bec33c0 left is still recognised, so an upgrade compiles nothing again.

use test_support::Numbers;

use crate::compile::Project;

const INPUT_FILES: [(&str, &str); 2] = [
    ("net.tflite", "0000TFL3 a model"),
    (
        "mine.ini",
        "[System_Config.Mine]\ninherit=System_Config.Ethos_U55_High_End_Embedded\n",
    ),
];

/// The release wrote these digests for Arm's sections, a board's, and those of a user's file.
const INPUTS: [(&str, &str); 3] = [
    (
        "--accelerator-config H64",
        "a45abdb3a980e26d6adaee83f4ec625364e81c60458bca0954fe61d2880d7717",
    ),
    (
        "--board himax-we2 --optimise Size",
        "2e82c3c69462f11b9c22433eef0e67bb0034ee20e12c56fba729a6ef218b727b",
    ),
    (
        "--accelerator-config H64 --config Arm/vela.ini --config mine.ini --system-config Mine \
         --arena-cache-size 64K",
        "d907b4e88eb6d5d9ff0f3cd2e75fcb088bee4c5d9bf22fdc1eae1993367fb13c",
    ),
];

#[test]
fn a_stamp_of_the_release_holds_for_its_own_build_and_no_other() {
    let project = Project::new(Numbers::Int8);
    for (name, text) in INPUT_FILES {
        project.write(name, text);
    }
    // Any build's files will do, with the release's digest of them.
    let stored = |ending: &str| {
        let stem = "tests/stored/version-1/build/classifier_vela_H128";
        std::fs::read(format!("{}/{stem}{ending}", env!("CARGO_MANIFEST_DIR"))).unwrap()
    };
    for ending in [".tflite", "_summary.csv", "_per-layer.csv", "_log.txt"] {
        project.write(&format!("net_vela_H64{ending}"), stored(ending));
    }
    let stamp = String::from_utf8(stored(".stamp")).unwrap();
    let outputs = stamp.lines().last().unwrap();

    let vela = project.stand_in("5.2.0", "echo compiling; exit 1");
    for (built_with, inputs) in INPUTS {
        let stamp = format!("vela-build/1\ninputs {inputs}\n{outputs}\n");
        project.write("net_vela_H64.stamp", stamp);
        for (options, _) in INPUTS {
            let run = project.compile(&format!("net.tflite {vela} {options} --format json"));
            // The release did not time a model at the real width of the ports, as the last two need.
            if options == built_with && options == INPUTS[0].0 {
                let report = run.exited_with(0).json();
                assert_eq!(report["rebuilt"], false);
                let figures = [&report["cycles"], &report["arena_cache_bytes"]];
                assert_eq!(figures, [80_912, 66_496]);
            } else {
                assert!(run.exited_with(2).stderr.contains("Vela failed: compiling"));
            }
        }
    }
}
