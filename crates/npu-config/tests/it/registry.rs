//! Accelerators, configs and profiles.

use npu_config::{Accelerator, ErrorKind, Family, NpuConfig, NpuConfigs, Profile};

/// The evaluation kit 24.11's list: name, config id, memory mode, system config.
const KIT: &str = "\
ethos-u55-32 H32 Shared_Sram Ethos_U55_High_End_Embedded
ethos-u55-64 H64 Shared_Sram Ethos_U55_High_End_Embedded
ethos-u55-128 H128 Shared_Sram Ethos_U55_High_End_Embedded
ethos-u55-256 H256 Shared_Sram Ethos_U55_High_End_Embedded
ethos-u65-256 Y256 Dedicated_Sram Ethos_U65_High_End
ethos-u65-512 Y512 Dedicated_Sram Ethos_U65_High_End
ethos-u85-128 Z128 Dedicated_Sram Ethos_U85_SYS_DRAM_Low
ethos-u85-256 Z256 Dedicated_Sram Ethos_U85_SYS_DRAM_Low
ethos-u85-512 Z512 Dedicated_Sram Ethos_U85_SYS_DRAM_Mid_512
ethos-u85-1024 Z1024 Dedicated_Sram Ethos_U85_SYS_DRAM_Mid_1024
ethos-u85-2048 Z2048 Dedicated_Sram Ethos_U85_SYS_DRAM_High_2048";

fn nearest(name: &str) -> Vec<String> {
    match name.parse::<Accelerator>().unwrap_err().kind() {
        ErrorKind::UnknownName { nearest, .. } => nearest.clone(),
        other => panic!("{other}"),
    }
}

#[test]
fn the_kit_profile_lists_what_the_kit_lists() {
    let configs = Profile::Kit.configs();
    let rows = configs.iter().map(|config| {
        let id = config.config_id();
        [
            config.config_name(),
            &id,
            config.memory_mode(),
            config.system_config(),
        ]
        .join(" ")
    });
    assert_eq!(Vec::from_iter(rows), Vec::from_iter(KIT.lines()));
}

#[test]
fn every_spelling_of_a_name_reads_back() {
    for &accelerator in Accelerator::ALL {
        let (name, id) = (accelerator.to_string(), accelerator.config_id());
        for text in [
            &name,
            &name.to_uppercase().replace('-', "_"),
            &id,
            &id.to_lowercase(),
        ] {
            assert_eq!(text.parse(), Ok(accelerator), "{text}");
        }
        assert_eq!(
            Accelerator::new(accelerator.family(), accelerator.macs()),
            Some(accelerator)
        );
    }
    for &profile in Profile::ALL {
        assert_eq!(profile.to_string().parse(), Ok(profile));
    }
}

#[test]
fn a_wrong_name_gets_the_nearest_right_ones() {
    for typed in [
        "ethos-u55-0128",
        "ethos-u55-+128",
        "u55-128",
        "ethosu55-128",
        "u55_182",
    ] {
        assert!(nearest(typed).contains(&"ethos-u55-128".into()), "{typed}");
    }
    assert_eq!(nearest("ethos-u85-2084")[0], "ethos-u85-2048");
    assert_eq!(nearest("Y128")[..2], ["H128", "Z128"]);
    assert_eq!(nearest("u65")[..2], ["ethos-u65-256", "ethos-u65-512"]);
    assert_eq!(nearest("").len(), 3);
}

#[test]
fn a_collection_finds_only_what_it_holds() {
    let config = |accelerator| NpuConfig::new(accelerator, "System", "Mode");
    let configs = NpuConfigs::new([Accelerator::U85_256, Accelerator::U55_64].map(config)).unwrap();
    assert_eq!(
        Vec::from_iter(configs.names()),
        ["ethos-u85-256", "ethos-u55-64"]
    );
    assert_eq!(
        configs.get(Family::U55, 64),
        Some(&config(Accelerator::U55_64))
    );
    assert_eq!(configs.get(Family::U55, 256), None);
    assert_eq!(configs.get(Family::U65, 64), None);
    assert_eq!(
        configs.get_by_name("Z256"),
        Ok(&config(Accelerator::U85_256))
    );
    assert_eq!(
        configs.get_by_name("ethos-u55-32").unwrap_err().to_string(),
        "expected a config's name, found `ethos-u55-32`; nearest: `ethos-u55-64`, `ethos-u85-256`"
    );

    let twice = [
        Accelerator::U55_64,
        Accelerator::U55_32,
        Accelerator::U55_64,
    ];
    let error = NpuConfigs::new(twice.map(config)).unwrap_err();
    assert_eq!(
        error.kind(),
        &ErrorKind::RepeatedAccelerator(Accelerator::U55_64)
    );
}

#[test]
fn only_shared_sram_defaults_to_two_mebibytes() {
    let size = |mode, request| {
        let config = NpuConfig::new(Accelerator::U55_128, "System", mode).with_arena_cache_size(1);
        config.with_arena_cache_size(request).arena_cache_size()
    };
    assert_eq!(size("Shared_Sram", 0), Some(2_097_152));
    assert_eq!(size("Shared_Sram", 4096), Some(4096));
    assert_eq!(size("Dedicated_Sram", 4096), Some(4096));
    assert_eq!(size("Dedicated_Sram", 0), None);
    assert_eq!(size("shared_sram", 0), None);
}
