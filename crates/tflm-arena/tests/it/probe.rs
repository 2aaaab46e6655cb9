//! Runs TFLite Micro and Vela.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tflite_graph::Model;
use tflm_arena::Arena;

/// The lines that a script of `tests/probe` prints.
pub(crate) fn script(name: &str, arguments: &[impl AsRef<OsStr>]) -> Vec<String> {
    let python = env::var_os("TFLM_PYTHON").expect("source .ci/tools.sh");
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/probe");
    let mut command = Command::new(python);
    let output = command
        .arg("-B")
        .arg(folder.join(name))
        .args(arguments)
        .output()
        .expect("Python runs");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let text = String::from_utf8_lossy(&output.stdout);
    text.lines().map(String::from).collect()
}

/// Writes one of the families of models in `graphs.py` into `folder`.
pub(crate) fn composed(folder: &Path, family: &[&str]) -> Vec<PathBuf> {
    let arguments = Vec::from_iter(
        [folder.as_os_str()]
            .into_iter()
            .chain(family.iter().map(OsStr::new)),
    );
    script("graphs.py", &arguments)
        .iter()
        .map(PathBuf::from)
        .collect()
}

/// The .tflite files in some folders of the test data.
pub(crate) fn published(folders: &[&str]) -> Vec<PathBuf> {
    let entries = folders
        .iter()
        .flat_map(|it| fs::read_dir(test_support::data(it)).expect("a folder"));
    let paths = entries.map(|entry| entry.expect("an entry").path());
    paths
        .filter(|it| it.extension() == Some("tflite".as_ref()))
        .collect()
}

pub(crate) fn arena(path: &Path) -> Arena {
    let file = fs::read(path).expect("a file");
    Arena::of(&Model::parse(&file).expect("a model")).expect("an arena")
}

/// Asserts that the real allocator takes each model in our arena, and refuses it in one that is
/// smaller by more than `excess`. Returns the names of those that it takes in no arena.
pub(crate) fn hold_to_allocator(paths: &[PathBuf], excess: u64) -> Vec<String> {
    assert!(!paths.is_empty());
    let sizes = Vec::from_iter(paths.iter().map(|path| arena(path).bytes()));
    let trials = paths.iter().zip(&sizes).map(|(path, size)| {
        let less = size.saturating_sub(excess + 16);
        format!("{size},{less}:{}", path.display())
    });
    let verdicts = script("allocator.py", &Vec::from_iter(trials));
    assert_eq!(verdicts.len(), paths.len());
    let (mut refused, mut wrong) = (Vec::new(), Vec::new());
    for ((path, size), verdict) in paths.iter().zip(sizes).zip(verdicts) {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        match verdict.as_str() {
            "between" => {}
            "refused" => refused.push(name),
            least => wrong.push(format!("{name}: {size} for {least}")),
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    refused.sort();
    refused
}

/// An accelerator, a system config and a memory mode.
pub(crate) type Setup = [&'static str; 3];
pub(crate) const SHARED: Setup = [
    "ethos-u55-128",
    "Ethos_U55_High_End_Embedded",
    "Shared_Sram",
];
pub(crate) const DEDICATED: Setup = [
    "ethos-u85-256",
    "Ethos_U85_SYS_DRAM_Mid",
    "Dedicated_Sram_384KB",
];

/// Compiles `model` into `folder`, unless Vela refuses it.
pub(crate) fn compiled(model: &Path, [npu, system, mode]: Setup, folder: &Path) -> Option<PathBuf> {
    let folder = folder.join(npu);
    let mut vela = Command::new("vela");
    vela.arg(model)
        .args(["--config", "Arm/vela.ini", "--accelerator-config", npu]);
    vela.args([
        "--system-config",
        system,
        "--memory-mode",
        mode,
        "--output-dir",
    ]);
    let output = vela.arg(&folder).output().expect("source .ci/tools.sh");
    let name = format!("{}_vela.tflite", model.file_stem()?.display());
    output.status.success().then(|| folder.join(name))
}
