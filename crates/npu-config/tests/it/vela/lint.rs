//! Vela compiles what the linter has repaired.

use std::io::Result;

use npu_config::{Code, Linter};

use super::run::as_typed;
use crate::board::{clean, edited, extended, options, renamed};
use crate::lint::{cases, linter};

#[test]
#[ignore = "needs vela"]
fn a_repaired_file_compiles_as_the_clean_one_does() -> Result<()> {
    let expected = as_typed(&options(&[&clean()]))?.compiled;
    assert!(expected.is_some());
    for mut case in cases::repairable() {
        case.options.config = Linter::default().fix(&case.options.config).unwrap().files;
        let run = as_typed(&case.options)?;
        assert_eq!(run.compiled, expected, "{:?}", case.findings);
        assert!(!run.printed.contains("Warning"), "{}", run.printed);
    }
    Ok(())
}

#[test]
#[ignore = "needs vela"]
fn an_offered_repair_changes_the_schedule_and_writing_a_default_does_not() -> Result<()> {
    for (mut spoilt, changes) in [
        (renamed("Board"), true),
        (extended("[architecture]\nmacs=256"), true),
        (edited("OffChipFlash_clock", "Flash_clock"), true),
        (edited("OffChipFlash_burst_length=256\n", ""), false),
    ] {
        let before = as_typed(&spoilt)?.compiled.unwrap();
        spoilt.config = linter(None, Code::ALL).fix(&spoilt.config).unwrap().files;
        spoilt.system_config = Some("Ethos_U55_Board".into());
        assert_eq!(as_typed(&spoilt)?.compiled.unwrap() != before, changes);
    }
    Ok(())
}

mod with_data {
    use npu_config::{Accelerator, ConfigFile, Fix, Severity, resolve};
    use test_support::{data, data_jsonl};

    use super::*;

    /// Each recorded run that names its files, its sections and its accelerator.
    #[test]
    #[ignore = "needs vela and the data folder"]
    fn every_recorded_fault_is_found_and_every_repaired_file_compiles() -> Result<()> {
        let (mut found, mut compiled) = (0, 0);
        for record in data_jsonl("npu-config/oracle.jsonl") {
            let id = record["id"].as_str().unwrap();
            let field = |name| record[name].as_str().map(String::from);
            let paths = record["config"].as_array().cloned().unwrap_or_default();
            let paths = Vec::from_iter(paths.iter().map(|it| it.as_str().unwrap()));
            if !paths.first().is_some_and(|it| it.starts_with("./")) || id.starts_with("cli-") {
                continue;
            }
            let mut options = options(&[]);
            options.accelerator = field("accelerator");
            options.system_config = field("system_config");
            options.memory_mode = field("memory_mode");
            for path in paths {
                let bytes = std::fs::read(data(&format!("npu-config/{path}")))?;
                options.config.push(ConfigFile::new(path, bytes));
            }
            let accelerator: Accelerator = field("accelerator").unwrap().parse().unwrap();
            let linter = linter(Some(accelerator), Code::ALL);
            let Ok(findings) = linter.check(&options.config) else {
                assert_eq!(id, "empty-file");
                continue;
            };

            let disagree = record["readers_disagree"].as_array();
            let is_files_fault = record["verdict"] != "ok"
                && record["arena_cache_size"].is_null()
                && options.config[0].path().contains("cases/");
            if is_files_fault || disagree.is_some_and(|it| !it.is_empty()) {
                assert!(!findings.is_empty(), "{id}");
                found += 1;
            }

            let fixed = linter.fix(&options.config).unwrap();
            assert!(
                fixed.remaining.iter().all(|it| it.fix == Fix::Manual),
                "{id}"
            );
            let is_sound = fixed
                .remaining
                .iter()
                .all(|it| it.severity == Severity::Warning);
            if fixed.repaired.is_empty() || !is_sound {
                continue;
            }
            let name = options.system_config.clone().unwrap();
            let renamed = fixed.changes.iter().filter(|it| it.key == "port_bytes");
            let mut renamed = renamed.filter_map(|it| it.section.strip_prefix("System_Config."));
            let tail = name.to_lowercase().replace("ethos_u55", "");
            let new = renamed.find(|new| new.to_lowercase().ends_with(&tail));
            options.system_config = Some(new.map_or(name, String::from));
            options.config = fixed.files;
            assert!(as_typed(&options)?.compiled.is_some(), "{id}");
            assert_eq!(resolve(&options).unwrap().differences(), [], "{id}");
            compiled += 1;
        }
        assert!(found > 80 && compiled > 70, "{found} {compiled}");
        Ok(())
    }
}
