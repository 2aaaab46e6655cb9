//! A build that release bec33c0 left is still recognised, so an upgrade compiles nothing again.

use test_support::Numbers;

use crate::compile::Project;

/// The inputs, and the files that a stand-in for Vela 5.2.0 made of them.
const FILES: [(&str, &str); 6] = [
    ("net.tflite", "0000TFL3 a model"),
    (
        "mine.ini",
        "[System_Config.Mine]\ninherit=System_Config.Ethos_U55_High_End_Embedded\n",
    ),
    ("net_vela_H64.tflite", "compiled"),
    (
        "net_vela_H64_summary.csv",
        "experiment,network,accelerator_configuration,system_config,memory_mode,inference_time,\
         sram_memory_used,dram_memory_used,on_chip_flash_memory_used,off_chip_flash_memory_used,\
         cycles_total\r\n\
         default,net,Ethos_U55_64,Mine,Shared_Sram,0.002,1.5,0.0,0.0,0.25,800000\r\n",
    ),
    (
        "net_vela_H64_per-layer.csv",
        "Original Operator,NNG Operator,Target,Staging Usage,Op Cycles,NPU,SRAM AC,DRAM AC,\
         OnFlash AC,OffFlash AC,MAC Count,Name\n\
         Conv2D,Conv2D,NPU,1536,800000,80,1,0,0,90,5000,out\n",
    ),
    ("net_vela_H64_log.txt", "CPU operators = 0\n"),
];

/// The release wrote these digests for Arm's sections, a board's, and those of a user's file.
const OUTPUTS: &str = "d785e175ebfd887cf3a066e4d212c52c9247128032ff41e29fbaf7a0d6ccbf06";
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
    for (name, text) in FILES {
        project.write(name, text);
    }
    let vela = project.stand_in("5.2.0", "echo compiling; exit 1");
    for (built_with, inputs) in INPUTS {
        let stamp = format!("vela-build/1\ninputs {inputs}\noutputs {OUTPUTS}\n");
        project.write("net_vela_H64.stamp", stamp);
        for (options, _) in INPUTS {
            let run = project.compile(&format!("net.tflite {vela} {options} --format json"));
            if options == built_with {
                let report = run.exited_with(0).json();
                assert_eq!(report["rebuilt"], false);
                assert_eq!([&report["cycles"], &report["sram_bytes"]], [800_000, 1536]);
            } else {
                assert!(run.exited_with(2).stderr.contains("Vela failed: compiling"));
            }
        }
    }
}
