//! A target as the `#hal.device.target` attribute that IREE takes from August 2024 on.

use itertools::Itertools;

use super::Release;
use crate::Architecture;
use crate::target::Capability::*;
use crate::target::{MatrixUnit, Target};

pub(super) fn device_target(target: &Target, release: Release) -> String {
    let key = if release >= Release::FIRST_WITH_TARGET_INFO {
        "iree_codegen.target_info"
    } else {
        "iree.gpu.target"
    };
    // IREE keeps buffers in a storage class that SPIR-V has had built in since 1.3.
    let extension = match target.spirv {
        ..3 => ",ext:SPV_KHR_storage_buffer_storage_class",
        _ => "",
    };
    let gpu = format!(
        r#"#iree_gpu.target<arch = "{}", features = "spirv:v1.{},cap:Shader{extension}", wgp = <{}>>"#,
        arch(target, release),
        target.spirv,
        processor(target, release),
    );
    let executable =
        format!(r#"#hal.executable.target<"vulkan-spirv", "vulkan-spirv-fb", {{{key} = {gpu}}}>"#);
    format!(r#"#hal.device.target<"vulkan", [{executable}]>"#)
}

fn arch(target: &Target, release: Release) -> String {
    match target.tuning.architecture {
        // These releases tune for Mali only under Valhall's name.
        Some(Architecture::Arm5thGen) if release < Release::numbered(3, 12) => "valhall4".into(),
        _ => target.tuning.name(),
    }
}

/// The fields of `wgp`, the workgroup processor, in the order that IREE's parser wants.
fn processor(target: &Target, release: Release) -> String {
    let has = |capability| target.has(capability);
    let compute = flag_set([
        ("fp64", has(Fp64)),
        ("fp32", true),
        ("fp16", has(Fp16)),
        ("int64", has(Int64)),
        ("int32", true),
        ("int16", has(Int16)),
        ("int8", has(Int8)),
    ]);
    let storage = flag_set([
        ("b64", has(Fp64) || has(Int64)),
        ("b32", true),
        ("b16", has(B16)),
        ("b8", has(B8)),
    ]);
    let subgroup = flag_set([("shuffle", has(Shuffle)), ("arithmetic", has(Arithmetic))]);
    let mut fields = format!("compute = {compute}, storage = {storage}, subgroup = {subgroup}");

    let wants_empty_fields = release < Release::FIRST_WITH_TARGET_INFO;
    if has(Dot) || wants_empty_fields {
        fields += &format!(", dot = {}", flag_set([("dp4xi8toi32", has(Dot))]));
    }
    if has(Mma) || wants_empty_fields {
        let unit = target.tuning.matrix_unit().filter(|_| has(Mma));
        let intrinsics = unit.map(|unit| intrinsics(unit, release));
        fields += &format!(", mma = [{}]", intrinsics.unwrap_or_default());
    }

    let (sizes, workgroup) = (target.subgroup_sizes, target.workgroup);
    let choices = [sizes.min, sizes.max].into_iter().dedup().collect_vec();
    format!(
        "{fields}, subgroup_size_choices = {}, max_workgroup_sizes = {}, \
         max_thread_count_per_workgroup = {}, max_workgroup_memory_bytes = {}, \
         max_workgroup_counts = {}",
        list(&choices),
        list(&workgroup.sizes),
        workgroup.threads,
        workgroup.memory_bytes,
        list(&workgroup.counts)
    )
}

/// Vulkan code takes only the shape and the types from an intrinsic's name.
fn intrinsics(unit: MatrixUnit, release: Release) -> String {
    let prefix = match unit {
        MatrixUnit::Nvidia if release >= Release::numbered(3, 2) => "NV_WMMA",
        MatrixUnit::Rdna3 if release >= Release::numbered(3, 3) => "WMMAR3",
        MatrixUnit::Rdna4 if release >= Release::numbered(3, 3) => "WMMAR4",
        _ => "WMMA",
    };
    format!("<{prefix}_F32_16x16x16_F16>, <{prefix}_F16_16x16x16_F16>")
}

fn flag_set<const N: usize>(flags: [(&str, bool); N]) -> String {
    let set = flags.iter().filter(|(_, is_set)| *is_set);
    match set.map(|(name, _)| name).join("|") {
        names if names.is_empty() => "none".to_owned(),
        names => names,
    }
}

pub(super) fn list(numbers: &[u32]) -> String {
    format!("[{}]", numbers.iter().format(", "))
}
