//! A target as the `#vk.target_env` attribute that IREE took until April 2024.

use itertools::Itertools;

use super::attribute::list;
use crate::Architecture::*;
use crate::target::Capability::{self, *};
use crate::target::{FEATURES, Target, sm_name};

/// The extensions without which the compiler passes over a capability.
const EXTENSIONS: [(Capability, &str); 6] = [
    (B16, "VK_KHR_16bit_storage"),
    (B8, "VK_KHR_8bit_storage"),
    (Fp16, "VK_KHR_shader_float16_int8"),
    (Int8, "VK_KHR_shader_float16_int8"),
    (Dot, "VK_KHR_shader_integer_dot_product"),
    (Mma, "VK_KHR_cooperative_matrix"),
];

pub(super) fn target_env(target: &Target) -> String {
    let vulkan = match target.spirv {
        6.. => 3,
        5 => 2,
        3 | 4 => 1,
        _ => 0,
    };
    let extensions = offered(target, EXTENSIONS)
        .dedup()
        .chain(["VK_KHR_storage_buffer_storage_class"])
        .join(", ");
    let (vendor, fields) = (vendor(target), fields(target).join(", "));
    format!("#vk.target_env<v1.{vulkan}, r(0), [{extensions}], {vendor}, #vk.caps<{fields}>>")
}

/// What `table` gives for the capabilities that `target` has.
fn offered<T, const N: usize>(
    target: &Target,
    table: [(Capability, T); N],
) -> impl Iterator<Item = T> {
    let rows = table.into_iter();
    rows.filter_map(|(capability, value)| target.has(capability).then_some(value))
}

/// The vendor picks IREE's tuning. The type of device after it has no effect.
fn vendor(target: &Target) -> &'static str {
    match target.tuning.architecture {
        Some(it) if sm_name(it).is_some() => "NVIDIA:Other",
        Some(Gcn(_) | Rdna(_) | Cdna(_)) => "AMD:Other",
        Some(Valhall(_) | Arm5thGen) => "ARM:Other",
        Some(Adreno(_)) => "Qualcomm:Other",
        Some(AppleA(_) | AppleM(_)) => "Apple:Other",
        _ => "Unknown:Other",
    }
}

fn fields(target: &Target) -> Vec<String> {
    let (workgroup, sizes) = (target.workgroup, target.subgroup_sizes);
    let bits = offered(target, [(Arithmetic, 0x4), (Shuffle, 0x30)]);
    let operations = bits.fold(0x1, |mask, bits| mask | bits);
    let mut fields = vec![
        format!("maxComputeSharedMemorySize = {}", workgroup.memory_bytes),
        format!("maxComputeWorkGroupInvocations = {}", workgroup.threads),
        format!(
            "maxComputeWorkGroupSize = dense<{}> : vector<3xi32>",
            list(&workgroup.sizes)
        ),
        format!("subgroupFeatures = {operations} : i32"),
        format!("subgroupSize = {}", sizes.max),
        format!("minSubgroupSize = {}", sizes.min),
        format!("maxSubgroupSize = {}", sizes.max),
    ];
    fields.extend(offered(target, FEATURES).map(|feature| format!("{feature} = unit")));
    if target.has(Mma) {
        let shapes = ["f32", "f16"].map(matrix_shape).join(", ");
        fields.push(format!("cooperativeMatrixPropertiesKHR = [{shapes}]"));
    }
    fields
}

fn matrix_shape(accumulator: &str) -> String {
    format!(
        "#vk.coop_matrix_props<mSize = 16, nSize = 16, kSize = 16, aType = f16, bType = f16, \
         cType = {accumulator}, resultType = {accumulator}, accSat = false, \
         scope = #vk.scope<Subgroup>>"
    )
}
