//! Running the `vela` on PATH.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Result;
use std::path::Path;
use std::process::Command;

use npu_config::{ConfigFile, Core, Options, Verdict};
use test_support::{Numbers, convolutions};

pub(super) struct Run {
    pub(super) verdict: Verdict,
    /// Standard output, with `--verbose-config`.
    pub(super) printed: String,
    pub(super) compiled: Option<Compiled>,
}

/// What the core made. Nothing in it comes from the front end's reading.
#[derive(Debug, PartialEq)]
pub(super) struct Compiled {
    model_hash: u64,
    /// The summary's estimates: in all, and for each memory.
    cycles: BTreeMap<String, String>,
}

/// Compiles the test model in a new folder that holds `files`.
pub(super) fn vela(arguments: &[String], files: &[ConfigFile]) -> Result<Run> {
    let folder = tempfile::tempdir()?;
    let folder = folder.path();
    fs::write(folder.join("model.tflite"), convolutions(Numbers::Int8))?;
    for file in files {
        let path = folder.join(file.path());
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, file.bytes().unwrap_or_default())?;
    }
    let mut command = Command::new("vela");
    command
        .current_dir(folder)
        .args(["model.tflite", "--verbose-config"])
        .args(arguments);
    let output = command.output()?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    Ok(Run {
        compiled: output
            .status
            .success()
            .then(|| compiled(&folder.join("output")))
            .transpose()?,
        verdict: match output.status.success() {
            true => Verdict::Accepted,
            false if printed.contains("Architecture Settings:") => Verdict::RejectedByCore,
            false => Verdict::RejectedByFrontEnd,
        },
        printed,
    })
}

/// Compiles with the files and the three names of `options`, whatever Vela will make of them.
pub(super) fn as_typed(options: &Options) -> Result<Run> {
    let named = [
        ("accelerator-config", &options.accelerator),
        ("system-config", &options.system_config),
        ("memory-mode", &options.memory_mode),
    ];
    let named = named.map(|(option, value)| format!("--{option}={}", value.as_ref().unwrap()));
    let paths = options
        .config
        .iter()
        .map(|file| format!("--config={}", file.path()));
    let own = options
        .config
        .iter()
        .filter(|&file| *file != ConfigFile::standard());
    vela(
        &Vec::from_iter(paths.chain(named)),
        &Vec::from_iter(own.cloned()),
    )
}

fn compiled(folder: &Path) -> Result<Compiled> {
    let mut hasher = DefaultHasher::new();
    fs::read(folder.join("model_vela.tflite"))?.hash(&mut hasher);
    let mut cycles = BTreeMap::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.extension() == Some("csv".as_ref()) {
            cycles = csv::Reader::from_path(path)?
                .deserialize()
                .next()
                .transpose()?
                .unwrap_or_default();
        }
    }
    cycles.retain(|column: &String, _| column.starts_with("cycles_"));
    assert!(cycles.contains_key("cycles_total"));
    Ok(Compiled {
        model_hash: hasher.finish(),
        cycles,
    })
}

/// Compiles for exactly `core`, stated in the core's own format. That takes bytes per cycle as they
/// are, so no port width, clock scale, default or inheritance comes into it.
pub(super) fn stated(core: &Core, arena_cache_size: u64) -> Result<Option<Compiled>> {
    let areas = &core.areas;
    let text = format!(
        "[System_Config.None]\naxi1_port=Dram\n[Memory_Mode.None]\nconst_mem_area=Axi1\n{}\
         [system]\nconst={}\nfeature_maps={}\nstaging={}\n",
        String::from_iter(core.memories().map(|speed| format!(
            "[memory.{name}]\nname={name}\nbandwidth={}\nburst_length={}\nread_latency={}\n\
             write_latency={}\nports_used={}\nmax_reads={}\nmax_writes={}\n",
            speed.bytes_per_cycle,
            speed.burst_length,
            speed.read_latency,
            speed.write_latency,
            speed.ports_used,
            speed.max_reads,
            speed.max_writes,
            name = speed.memory,
        ))),
        areas.constants.memory,
        areas.arena.memory,
        areas.cache.memory,
    );
    let arguments = [
        format!("--accelerator-config={}", core.accelerator),
        format!("--arena-cache-size={arena_cache_size}"),
        "--config=stated.ini".into(),
        "--system-config=None".into(),
        "--memory-mode=None".into(),
    ];
    Ok(vela(&arguments, &[ConfigFile::new("stated.ini", text)])?.compiled)
}
