//! Zephyr's three files.

use std::fs;
use std::process::Command;

use itertools::iproduct;
use npu_config::{Options, Profile, Setup, Zephyr, ZephyrPart};
use test_support::Run;

use crate::board::{MODE, SYSTEM, for_accelerator, options};

/// A board whose NPU is off and has a cache already, with two cells to an address or a size.
const BOARD: &str = r#"/dts-v1/;
/ {
    #address-cells = <2>;
    #size-cells = <2>;
    old: sram@1000 { reg = <0 0x1000 0 0x100>; };
    ethosu0: npu1: npu@4000 {
        compatible = "arm,ethos-u";
        reg = <0 0x4000 0 0x100>;
        status = "disabled";
        fast-memory-region = <&old>;
    };
};
"#;

fn setup(accelerator: &str, mode: &str, size: Option<i128>) -> Setup {
    let mut options = for_accelerator(accelerator);
    (options.memory_mode, options.arena_cache_size) = (Some(mode.into()), size);
    Setup::new(Profile::Vela, &options).unwrap()
}

fn at(address: u64) -> Zephyr {
    let mut zephyr = Zephyr::default();
    zephyr.cache_address = Some(address);
    zephyr
}

fn text(zephyr: &Zephyr, setup: &Setup, part: ZephyrPart) -> String {
    zephyr.settings(setup, Some(part)).unwrap().to_string()
}

/// The values of the queue and of regions 0, 1 and 2.
fn ports(setup: &Setup) -> [u32; 4] {
    let cmake = text(&Zephyr::default(), setup, ZephyrPart::Cmake);
    ["QCONFIG", "REGIONCFG_0", "REGIONCFG_1", "REGIONCFG_2"].map(|name| {
        let (_, rest) = cmake.split_once(&format!(" NPU_{name}=")).unwrap();
        rest.lines().next().unwrap().parse().unwrap()
    })
}

#[test]
fn the_ports_are_those_of_the_evaluation_kit() {
    let modes = [
        ("Sram_Only", [0, 0, 0, 1]),
        ("Shared_Sram", [3, 3, 0, 1]),
        ("Dedicated_Sram", [3, 3, 3, 1]),
    ];
    for (npu, (mode, expected)) in iproduct!(["H128", "Y256", "Z256"], modes) {
        if (npu, mode) != ("H128", "Dedicated_Sram") {
            assert_eq!(ports(&setup(npu, mode, None)), expected, "{npu} {mode}");
        }
    }
}

#[test]
fn the_ports_follow_sram_to_axi1() {
    let system = SYSTEM.replace("axi0", "?").replace("axi1", "axi0");
    let system = system.replace('?', "axi1").replace("OffChipFlash", "Dram");
    let (header, _) = MODE.trim_start().split_once('\n').unwrap();
    for (npu, areas) in iproduct!(["H128", "Y256", "Z256"], [[1, 1, 1], [0, 1, 1], [0, 0, 1]]) {
        let [constants, arena, cache] = areas;
        let mode = format!(
            "{header}\nconst_mem_area=Axi{constants}\narena_mem_area=Axi{arena}\n\
             cache_mem_area=Axi{cache}\n"
        );
        let mut options: Options = options(&[&system, &mode]);
        options.accelerator = Some(npu.into());
        let setup = Setup::new(Profile::Vela, &options).unwrap();
        let picked = ports(&setup).map(|value| value / 2);
        assert_eq!(picked, [constants, constants, arena, cache], "{npu}");
        let warnings = at(0).warnings(&setup, None);
        assert_eq!(warnings.len(), usize::from(npu == "H128"), "{warnings:?}");
    }
}

#[test]
fn all_three_parts_together_are_still_a_kconfig_file() {
    let setup = setup("Z256", "Dedicated_Sram", None);
    let all = at(0x3100_0000).settings(&setup, None).unwrap();
    let (comments, settings): (Vec<_>, Vec<_>) = (all.lines.iter())
        .filter(|line| !line.is_empty())
        .partition(|line| line.starts_with('#'));
    assert_eq!(settings, ["CONFIG_ETHOS_U=y", "CONFIG_ETHOS_U85_256=y"]);
    for part in [ZephyrPart::Overlay, ZephyrPart::Cmake] {
        for line in text(&at(0x3100_0000), &setup, part).lines() {
            assert!(comments.iter().any(|it| it.ends_with(line)), "{line}");
        }
    }
}

#[test]
fn what_no_board_can_have_is_refused() {
    let setup = setup("Y256", "Dedicated_Sram", Some(0x1000));
    assert!(at((1 << 40) - 0x1000).settings(&setup, None).is_ok());
    for address in [0x2000_0008, (1 << 40) - 0xff0, u64::MAX - 15] {
        let error = at(address).settings(&setup, None).unwrap_err();
        assert!(error.to_string().contains("--cache-address"), "{error}");
    }
    for label in ["", "0npu", "npu { }; &uart", "npu\n"] {
        let mut zephyr = at(0);
        zephyr.npu_label = label.into();
        let error = zephyr.settings(&setup, None).unwrap_err();
        assert!(error.to_string().contains("--npu-label"), "{error}");
    }
}

/// Compiles the overlay after the board's tree, as Zephyr does. The result reads a property, given
/// its type, node and name.
fn compiled(zephyr: &Zephyr, setup: &Setup) -> Option<impl Fn(&str) -> Option<String> + use<>> {
    let folder = tempfile::tempdir().unwrap();
    let source = BOARD.to_owned() + &text(zephyr, setup, ZephyrPart::Overlay);
    fs::write(folder.path().join("tree.dts"), source).unwrap();
    let run = move |line: String| {
        let mut words = line.split(' ');
        let mut command = Command::new(words.next().unwrap());
        let run = Run::from(command.args(words).current_dir(&folder).output().unwrap());
        (run.code == 0).then(|| run.stdout.trim_end().to_owned())
    };
    run("dtc -o tree.dtb tree.dts".into())?;
    Some(move |property: &str| run(format!("fdtget tree.dtb -t {property}")))
}

#[test]
#[ignore = "needs dtc"]
fn the_overlay_points_the_npu_to_a_cache_of_the_compilers_size() {
    for (npu, size, address, reg) in [
        ("Y256", None, 0x2048_0000, "20480000 60000"),
        ("Z512", Some(100_000), 0x3100_0000, "31000000 186a0"),
        ("Z256", Some(4096), 0x12_0000_0040, "12 40 1000"),
    ] {
        let mut zephyr = at(address);
        zephyr.npu_label = "npu1".into();
        let get = compiled(&zephyr, &setup(npu, "Dedicated_Sram", size)).unwrap();
        let get = |property: &str| get(property).unwrap();
        let region = format!("/ethosu-memory/cache@{address:x}");
        assert_eq!(
            get("x /npu@4000 fast-memory-region"),
            get(&format!("x {region} phandle"))
        );
        assert_eq!(get(&format!("x {region} reg")), reg);
        let cells = reg.split(' ').count() - 1;
        assert_eq!(get("u /ethosu-memory #address-cells"), cells.to_string());
        assert!(get(&format!("s {region} compatible")).starts_with("zephyr,memory-region"));
        assert_eq!(get("s /npu@4000 status"), "okay");
    }
}

#[test]
#[ignore = "needs dtc"]
fn the_other_modes_take_a_boards_cache_away() {
    for (mode, size) in [
        ("Sram_Only", None),
        ("Shared_Sram", Some(4096)),
        ("Dedicated_Sram", Some(0)),
    ] {
        let get = compiled(&Zephyr::default(), &setup("Z256", mode, size)).unwrap();
        assert_eq!(get("s /npu@4000 status").unwrap(), "okay");
        assert_eq!(get("x /npu@4000 fast-memory-region"), None, "{mode}");
    }
}

#[test]
#[ignore = "needs dtc"]
fn a_cache_without_an_address_does_not_compile() {
    let (zephyr, setup) = (Zephyr::default(), setup("Z256", "Dedicated_Sram", None));
    assert!(compiled(&zephyr, &setup).is_none());
    assert!(zephyr.warnings(&setup, None)[0].contains("--cache-address"));
}
