//! Setups, and the settings written from them.

use std::process::Command;

use npu_config::{
    Accelerator, Caveat, ConfigFile, Error, ErrorKind, NpuConfig, Options, Profile, Setup,
};

use crate::board::{MODE, SYSTEM, clean, edited, extended, for_accelerator, options, renamed};

fn vela(profile: Profile, options: &Options) -> Result<String, Error> {
    Ok(Setup::new(profile, options)?.vela_arguments()?.join(" "))
}

fn setup(options: &Options) -> Setup {
    Setup::new(Profile::Vela, options).unwrap()
}

#[test]
fn every_profile_has_the_sections_that_it_names() {
    for &profile in Profile::ALL {
        for config in profile.configs().iter() {
            let setup = Setup::new(profile, &for_accelerator(config.config_id())).unwrap();
            assert_eq!(setup.system_config().name, config.system_config());
            assert_eq!(setup.memory_mode().name, config.memory_mode());
        }
    }
}

#[test]
fn the_kit_profile_needs_a_file_and_follows_the_kits_size_rule() {
    let mut options = Options::default();
    let error = vela(Profile::Kit, &options).unwrap_err();
    assert_eq!(error.kind(), &ErrorKind::NeedsConfig(Profile::Kit));

    options.config = vec![ConfigFile::new("cfg/kit.ini", Profile::Kit.catalog().ini())];
    let expected = "--accelerator-config=ethos-u55-128 --optimise=Performance --config=./cfg/kit.ini \
        --memory-mode=Shared_Sram --system-config=Ethos_U55_High_End_Embedded --arena-cache-size=2097152";
    assert_eq!(vela(Profile::Kit, &options).unwrap(), expected);
    options.arena_cache_size = Some(0);
    assert_eq!(vela(Profile::Kit, &options).unwrap(), expected);
    assert!(
        vela(Profile::Vela, &options)
            .unwrap()
            .ends_with(" --arena-cache-size=0")
    );
}

#[test]
fn a_config_of_ones_own_can_be_emitted() {
    let config = NpuConfig::new(Accelerator::U65_512, "Ethos_U65_Mid_End", "Sram_Only");
    let options = Options::from(&config.with_arena_cache_size(4096));
    assert_eq!(
        vela(Profile::Vela, &options).unwrap(),
        "--accelerator-config=ethos-u65-512 --optimise=Performance --config=Arm/vela.ini \
         --memory-mode=Sram_Only --system-config=Ethos_U65_Mid_End --arena-cache-size=4096"
    );
}

#[test]
fn compiler_and_firmware_get_the_same_cache_size() {
    for (mode, given, bytes, assumed) in [
        ("Dedicated_Sram_512KB", None, 524_288, false),
        ("Dedicated_Sram_512KB", Some(1000), 1000, false),
        ("Dedicated_Sram", None, 393_216, true),
    ] {
        let mut options = for_accelerator("Y256");
        options.memory_mode = Some(mode.into());
        options.arena_cache_size = given;
        let setup = setup(&options);
        let cmake = setup.cmake_arguments().unwrap();
        assert!(cmake.contains(&format!("-DETHOS_U_NPU_CACHE_SIZE={bytes}")));
        assert!(cmake.contains(&"-DETHOS_U_NPU_MEMORY_MODE=Dedicated_Sram".into()));
        assert!(
            setup
                .vela_arguments()
                .unwrap()
                .contains(&format!("--arena-cache-size={bytes}"))
        );
        assert!(
            setup
                .ini()
                .ends_with(&format!("\narena_cache_size={bytes}\n"))
        );
        assert_eq!(setup.caveats() == [Caveat::AssumedCacheSize], assumed);
    }
}

#[test]
fn the_kits_size_does_not_override_a_files_silently() {
    let overridden = &[Caveat::OverriddenArenaSize][..];
    for (profile, in_file, given, expected) in [
        (Profile::Kit, "arena_cache_size=4096", None, overridden),
        (Profile::Kit, "arena_cache_size=4096", Some(0), overridden),
        (Profile::Kit, "arena_cache_size=4096", Some(8192), &[]),
        (Profile::Kit, "arena_cache_size=2097152", None, &[]),
        (Profile::Kit, "", None, &[]),
        (Profile::Vela, "arena_cache_size=4096", None, &[]),
    ] {
        let mode = MODE.replace(".Mode]", ".Shared_Sram]") + in_file;
        let mut options = options(&[SYSTEM, &mode]);
        options.memory_mode = None;
        options.arena_cache_size = given;
        let setup = Setup::new(profile, &options).unwrap();
        assert_eq!(setup.caveats(), expected, "{profile} {in_file} {given:?}");
    }
}

#[test]
fn sram_on_the_second_port_is_pointed_out() {
    let swapped = |text: &str, stem: &str| {
        let [zero, one] = [0, 1].map(|port| format!("{stem}{port}"));
        text.replace(&zero, "?")
            .replace(&one, &zero)
            .replace('?', &one)
    };
    let options = options(&[&swapped(SYSTEM, "axi"), &swapped(MODE, "Axi")]);
    assert_eq!(setup(&options).caveats(), [Caveat::SramOnAxi1]);
}

#[test]
fn cmake_gets_the_mode_by_where_things_land() {
    for (mode, expected) in [
        (MODE, "Shared_Sram"),
        (&MODE.replace("Axi1", "Axi0"), "Sram_Only"),
    ] {
        let arguments = setup(&options(&[SYSTEM, mode])).cmake_arguments().unwrap();
        assert_eq!(
            arguments[2],
            format!("-DETHOS_U_NPU_MEMORY_MODE={expected}")
        );
    }
}

#[test]
fn the_timing_adapter_goes_by_size() {
    for (id, adapter) in [
        ("Z256", "low"),
        ("Z512", "mid"),
        ("Z1024", "mid"),
        ("Z2048", "high"),
    ] {
        let arguments = setup(&for_accelerator(id)).cmake_arguments().unwrap();
        assert!(arguments.contains(&format!(
            "-DTA_CONFIG_FILE=ta_config_u85_sys_dram_{adapter}"
        )));
    }
}

#[test]
fn executorch_has_its_own_defaults_for_a_u65() {
    let mut options = for_accelerator("Y512");
    options.config = vec![ConfigFile::standard()];
    let setup = Setup::new(Profile::ExecuTorch, &options).unwrap();
    let spec = setup.executorch_spec().unwrap();
    for expected in [
        r#"target="ethos-u65-512""#,
        r#"system_config="Ethos_U65_High_End""#,
        r#"memory_mode="Dedicated_Sram_384KB""#,
        r#""--arena-cache-size=393216""#,
    ] {
        assert!(spec.contains(expected), "{spec}");
    }
}

#[test]
fn what_cannot_work_is_refused() {
    let mut dedicated_u55 = for_accelerator("H128");
    dedicated_u55.system_config = Some("Ethos_U65_High_End".into());
    dedicated_u55.memory_mode = Some("Dedicated_Sram".into());
    let mut two_lines = options(&[]);
    two_lines.config = vec![ConfigFile::new("a\n--b.ini", clean())];
    let errors = [
        setup(&dedicated_u55).cmake_arguments().unwrap_err(),
        setup(&for_accelerator("H32")).zephyr_config().unwrap_err(),
        vela(Profile::Mlia, &for_accelerator("Z256")).unwrap_err(),
        vela(Profile::Vela, &two_lines).unwrap_err(),
        vela(Profile::Vela, &extended("[architecture]\nmacs=256")).unwrap_err(),
        vela(Profile::Vela, &extended("[system]\nconst=Sram")).unwrap_err(),
        vela(Profile::Vela, &edited("=16", "=sixteen")).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}

#[test]
#[ignore = "needs python3"]
fn names_and_paths_stay_text_in_python() {
    let (name, first, last) = ("B\"); print('é😀{}", "a\\\".ini", "'''\u{2028}\\n.ini");
    let mut options = renamed(name);
    let text = options.config[0].bytes().unwrap().to_vec();
    options.config = vec![ConfigFile::new(first, ""), ConfigFile::new(last, text)];
    let spec = setup(&options).executorch_spec().unwrap();
    let (_import, call) = spec.split_once('\n').unwrap();

    let program = format!(
        "EthosUCompileSpec = dict{call}\
         print(*map(compile_spec.get, ['system_config', 'config_ini']), *compile_spec['extra_flags'], sep='|')"
    );
    let python = Command::new("python3")
        .args(["-X", "utf8", "-c", &program])
        .output()
        .unwrap();
    assert_eq!(
        String::from_utf8(python.stdout).unwrap(),
        format!("{name}|{last}|--optimise=Performance|--config={first}\n")
    );
}
