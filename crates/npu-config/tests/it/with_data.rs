//! The built-in values against the files that the tools ship.

use itertools::iproduct;
use npu_config::{ConfigFile, Profile, resolve};
use test_support::data_text;

use crate::board::for_accelerator;

#[test]
#[ignore = "needs the data folder"]
fn each_catalog_reads_as_its_tools_file_does() {
    for (profile, files) in [
        (Profile::Vela, &["arm-vela-5.2.0"][..]),
        (Profile::Kit, &["kit-24.11"]),
        (Profile::Mlia, &["mlia"]),
        (Profile::Alif, &["kit-24.11", "alif-ensemble"]),
    ] {
        let catalog = profile.catalog();
        let real = |name| data_text(&format!("npu-config/ini/{name}.ini")) + "\n";
        let real = Vec::from_iter(
            files
                .iter()
                .map(|name| ConfigFile::new("real.ini", real(name))),
        );
        for (system, mode) in iproduct!(catalog.system_configs(), catalog.memory_modes()) {
            let read = |files| {
                let mut options = for_accelerator("ethos-u85-256");
                options.system_config = Some(system.name.clone());
                options.memory_mode = Some(mode.name.clone());
                options.config = files;
                let resolution = resolve(&options).unwrap();
                let both = resolution.accepted().map_err(|error| error.kind().clone());
                both.map(|(front_end, core)| (front_end.clone(), core.clone()))
            };
            let ours = read(vec![ConfigFile::new("ours.ini", catalog.ini())]);
            assert_eq!(
                ours,
                read(real.clone()),
                "{profile} {} {}",
                system.name,
                mode.name
            );
        }
    }
}

#[test]
#[ignore = "needs the data folder"]
fn the_standard_file_lacks_no_section() {
    let headers = |text: &str| {
        Vec::from_iter(
            text.lines()
                .filter(|line| line.starts_with('['))
                .map(String::from),
        )
    };
    let real = data_text("npu-config/ini/arm-vela-5.2.0.ini");
    assert_eq!(headers(&Profile::Vela.catalog().ini()), headers(&real));
}
