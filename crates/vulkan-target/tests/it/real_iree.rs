//! Every target that can be printed, against the `iree-compile` on PATH, whichever release it is.

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, Output};

use itertools::{Itertools, iproduct};
use vulkan_target::{Device, Release, classify, legacy_flags};

use crate::{any_auto, any_preset, capable, device, named};

const PROGRAM: &str = "func.func @square(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = arith.mulf %x, %x : tensor<4xf32>
  return %y : tensor<4xf32>
}";

/// One device for each answer that `classify` can give about hardware that IREE has targets for.
pub(crate) fn every_kind_of_device() -> Vec<Device> {
    let pci = iproduct!([0x10de, 0x1002, 0x8086], 0..=0xffff);
    let versioned = iproduct!([0x10de, 0x13b5, 0x5143], 0..=0xff)
        .map(|(vendor, top)| (vendor, top << 24 | 0x03d7));
    let chips = "GP104 GV100 TU104 GA104 AD104 GB203 NAVI31 NAVI48 llvmpipe SwiftShader".split(' ');
    let mut devices = pci
        .chain(versioned)
        .map(|(vendor_id, device_id)| device(vendor_id, device_id, ""))
        .chain(chips.chain(["V3D 7.1", "Apple M1"]).map(named))
        .filter_map(|device| Some((classify(&device).ok()?, device)))
        .collect_vec();
    devices.dedup_by_key(|(class, _)| *class);
    devices.into_iter().map(|(_, device)| device).collect()
}

fn iree_compile(arguments: &[&str]) -> Output {
    let output = Command::new("iree-compile").args(arguments).output();
    let output = output.expect("iree-compile is on PATH");
    assert!(output.status.success(), "{arguments:?}: {output:?}");
    output
}

pub(crate) fn installed_release() -> Release {
    let version = String::from_utf8(iree_compile(&["--version"]).stdout).unwrap();
    let (_, rest) = version.split_once("compiler version ").unwrap();
    rest.split(' ').next().unwrap().parse().unwrap()
}

#[test]
#[ignore = "needs iree-compile"]
fn the_compiler_accepts_every_target_and_keeps_its_tuning() {
    let release = Some(installed_release());
    let (mut presets, mut triples) = (BTreeSet::new(), BTreeSet::new());
    for device in every_kind_of_device() {
        presets.extend(any_preset(&device, release).map(|flags| flags.arguments));
        triples.extend(legacy_flags(&device, release).map(|flags| flags.arguments));
    }
    assert!(
        presets.len() + triples.len() >= 10,
        "{presets:?} {triples:?}"
    );

    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("square.mlir");
    fs::write(&program, PROGRAM).unwrap();
    let compile = |arguments: &[String], phase| {
        let own = [program.to_str().unwrap(), phase];
        iree_compile(
            &arguments
                .iter()
                .map(String::as_str)
                .chain(own)
                .collect_vec(),
        )
        .stdout
    };
    for arguments in presets.union(&triples) {
        assert!(
            !compile(arguments, "--compile-to=end").is_empty(),
            "{arguments:?}"
        );
    }
    for arguments in &presets {
        let module = String::from_utf8(compile(arguments, "--compile-to=flow")).unwrap();
        let (_, arch) = module
            .split_once("arch = \"")
            .expect("the module names its target");
        assert!(!arch.starts_with('"'), "{arguments:?} has an empty arch");
    }
}

/// A square matrix product, for the tiling and the matrix shapes.
fn matmul(element: &str) -> String {
    let tensor = format!("tensor<64x64x{element}>");
    format!(
        "func.func @matmul_{element}(%a: {tensor}, %b: {tensor}) -> {tensor} {{
          %zero = arith.constant 0.0 : {element}
          %empty = tensor.empty() : {tensor}
          %zeros = linalg.fill ins(%zero : {element}) outs(%empty : {tensor}) -> {tensor}
          %c = linalg.matmul ins(%a, %b : {tensor}, {tensor}) outs(%zeros : {tensor}) -> {tensor}
          return %c : {tensor}
        }}"
    )
}

/// For the subgroup operations.
const ROW_SUM: &str = "func.func @sum(%x: tensor<16x1024xf32>) -> tensor<16xf32> {
  %zeros = arith.constant dense<0.0> : tensor<16xf32>
  %y = linalg.reduce { arith.addf } ins(%x : tensor<16x1024xf32>) outs(%zeros : tensor<16xf32>)
    dimensions = [1]
  return %y : tensor<16xf32>
}";

/// Gives the compiler's output for `program`, or the start of its complaint.
fn compile(program: &str, arguments: &[String]) -> Result<Vec<u8>, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, program).unwrap();
    let output = Command::new("iree-compile")
        .arg(file.path())
        .args(arguments)
        // Threads only cost time on so small a program.
        .arg("--mlir-disable-threading")
        .output()
        .unwrap();
    if output.status.success() {
        return Ok(output.stdout);
    }
    let complaint = String::from_utf8_lossy(&output.stderr);
    Err(format!("{}: {complaint:.400}", output.status))
}

/// Compiles a row sum and a matrix product, in f16 if the target has it.
pub(crate) fn compile_kernels(arguments: &[String]) -> Result<Vec<u8>, String> {
    let has = |words: [&str; 2]| words.iter().any(|word| arguments.concat().contains(word));
    let has_f16 = has(["fp16", "shaderFloat16"]) && has(["b16", "16BitAccess"]);
    let product = matmul(if has_f16 { "f16" } else { "f32" });
    compile(&[ROW_SUM, &product].join("\n"), arguments)
}

#[test]
#[ignore = "needs iree-compile"]
fn exact_targets_give_matrix_code_where_the_device_has_matrices() {
    let release = Some(installed_release());
    for (vendor_id, device_id, sizes, expected) in [
        (0x10de, 0x2684, [32, 32], true),
        (0x1002, 0x7480, [32, 64], true),
        (0x1002, 0x7550, [32, 64], true),
        (0x1002, 0x73bf, [32, 64], false),
    ] {
        let device = capable(vendor_id, device_id, sizes);
        let mut arguments = any_auto(&device, release).unwrap().arguments;
        arguments.push("--compile-to=executable-targets".to_owned());
        let module = String::from_utf8(compile(&matmul("f16"), &arguments).unwrap()).unwrap();
        assert_eq!(
            module.contains("CooperativeMatrixMulAdd"),
            expected,
            "{device}"
        );
    }
}
