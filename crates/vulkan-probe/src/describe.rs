//! Hands Vulkan's structures to [`Device::record`], as the readers of saved reports do.

use std::env;
use std::ffi::CStr;

use ash::vk::{self, API_VERSION_1_2, API_VERSION_1_3};
use ash::{amd, ext, khr, nv};
use vulkan_target::{Device, Feature, MatrixShape, ParseError, Value};

use crate::loader::Defined::{Core, Extension, Promoted};
use crate::loader::PhysicalDevice;

/// Records fields of a structure under their own names, which are Vulkan's in snake case.
macro_rules! record {
    ($device:ident, $structure:expr => $($field:ident),+) => {{
        $($device.record(stringify!($field), $structure.$field)?;)+
    }};
}

pub(crate) fn describe(physical: &PhysicalDevice) -> Result<Device, ParseError> {
    let mut device = Device::default();
    device.os = env::consts::OS.parse().ok();
    identity(&mut device, physical)?;
    limits(&mut device, physical)?;
    features(&mut device, physical)?;
    if device.has(Feature::CooperativeMatrix) {
        device.matrix_shapes =
            physical.matrix_properties(|all| all.iter().filter_map(matrix_shape).collect());
    }
    Ok(device)
}

fn identity(device: &mut Device, physical: &PhysicalDevice) -> Result<(), ParseError> {
    let properties = &physical.properties;
    record!(device, properties => api_version, vendor_id, device_id);
    device.record("deviceName", text(properties.device_name_as_c_str().ok()))?;
    device.record(
        "deviceType",
        properties.device_type.as_raw().cast_unsigned(),
    )?;

    if let Some(ids) = physical.more_properties::<vk::PhysicalDeviceIDProperties>(Core) {
        record!(device, ids => device_uuid);
    }
    let defined = Promoted(khr::driver_properties::NAME, API_VERSION_1_2);
    if let Some(driver) = physical.more_properties::<vk::PhysicalDeviceDriverProperties>(defined) {
        device.record("driverID", driver.driver_id.as_raw().cast_unsigned())?;
        device.record("driverName", text(driver.driver_name_as_c_str().ok()))?;
    }
    Ok(())
}

fn limits(device: &mut Device, physical: &PhysicalDevice) -> Result<(), ParseError> {
    record!(device, physical.properties.limits =>
        max_compute_shared_memory_size, max_compute_work_group_invocations,
        max_compute_work_group_size, max_compute_work_group_count);
    for family in &physical.queue_families {
        device.record("queueFlags", family.queue_flags.as_raw())?;
    }
    for heap in physical.memory.memory_heaps_as_slice() {
        device.record_heap(heap.size, heap.flags.as_raw())?;
    }

    if let Some(subgroup) = physical.more_properties::<vk::PhysicalDeviceSubgroupProperties>(Core) {
        record!(device, subgroup => subgroup_size);
        device.record(
            "supportedOperations",
            subgroup.supported_operations.as_raw(),
        )?;
    }
    let defined = Promoted(ext::subgroup_size_control::NAME, API_VERSION_1_3);
    let sizes =
        physical.more_properties::<vk::PhysicalDeviceSubgroupSizeControlProperties>(defined);
    if let Some(sizes) = sizes {
        record!(device, sizes => min_subgroup_size, max_subgroup_size);
    }
    let defined = Extension(amd::shader_core_properties::NAME);
    if let Some(core) =
        physical.more_properties::<vk::PhysicalDeviceShaderCorePropertiesAMD>(defined)
    {
        record!(device, core => wavefronts_per_simd);
    }
    let defined = Extension(nv::shader_sm_builtins::NAME);
    if let Some(core) =
        physical.more_properties::<vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV>(defined)
    {
        record!(device, core => shader_warps_per_sm);
    }
    Ok(())
}

fn features(device: &mut Device, physical: &PhysicalDevice) -> Result<(), ParseError> {
    macro_rules! ask {
        ($($structure:ident, $defined:expr => $($field:ident),+;)+) => {$(
            if let Some(structure) = physical.more_features::<vk::$structure>($defined) {
                record!(device, structure => $($field),+);
            }
        )+};
    }

    record!(device, physical.features => shader_float64, shader_int64, shader_int16);
    ask! {
        PhysicalDevice16BitStorageFeatures, Core =>
            storage_buffer16_bit_access, uniform_and_storage_buffer16_bit_access,
            storage_push_constant16;
        PhysicalDevice8BitStorageFeatures, Promoted(khr::_8bit_storage::NAME, API_VERSION_1_2) =>
            storage_buffer8_bit_access, uniform_and_storage_buffer8_bit_access,
            storage_push_constant8;
        PhysicalDeviceShaderFloat16Int8Features,
            Promoted(khr::shader_float16_int8::NAME, API_VERSION_1_2) =>
            shader_float16, shader_int8;
        PhysicalDeviceTimelineSemaphoreFeatures,
            Promoted(khr::timeline_semaphore::NAME, API_VERSION_1_2) => timeline_semaphore;
        PhysicalDeviceScalarBlockLayoutFeatures,
            Promoted(ext::scalar_block_layout::NAME, API_VERSION_1_2) => scalar_block_layout;
        PhysicalDeviceBufferDeviceAddressFeatures,
            Promoted(khr::buffer_device_address::NAME, API_VERSION_1_2) => buffer_device_address;
        PhysicalDeviceSynchronization2Features,
            Promoted(khr::synchronization2::NAME, API_VERSION_1_3) => synchronization2;
        PhysicalDeviceSubgroupSizeControlFeatures,
            Promoted(ext::subgroup_size_control::NAME, API_VERSION_1_3) => subgroup_size_control;
        PhysicalDeviceShaderIntegerDotProductFeatures,
            Promoted(khr::shader_integer_dot_product::NAME, API_VERSION_1_3) =>
            shader_integer_dot_product;
        PhysicalDeviceCooperativeMatrixFeaturesKHR,
            Extension(khr::cooperative_matrix::NAME) => cooperative_matrix;
    }
    Ok(())
}

/// The shape of a product of f16 matrices across a subgroup; nothing for any other.
fn matrix_shape(product: &vk::CooperativeMatrixPropertiesKHR) -> Option<MatrixShape> {
    use vk::ComponentTypeKHR as Type;
    let accumulator_bits = match (product.c_type, product.result_type) {
        (Type::FLOAT16, Type::FLOAT16) => 16,
        (Type::FLOAT32, Type::FLOAT32) => 32,
        _ => return None,
    };
    let sizes = [product.m_size, product.n_size, product.k_size];
    let is_usable = [product.a_type, product.b_type] == [Type::FLOAT16; 2]
        && product.scope == vk::ScopeKHR::SUBGROUP;
    is_usable.then(|| MatrixShape::new(sizes, accumulator_bits))
}

/// A string that its driver left unterminated is empty.
fn text(string: Option<&CStr>) -> Value {
    Value::Text(string.unwrap_or_default().to_string_lossy().into_owned())
}
