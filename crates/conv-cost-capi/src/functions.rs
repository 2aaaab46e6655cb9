//! The entry points.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;
use std::sync::LazyLock;
use std::{ptr, slice};

use conv_cost::ipu::Ipu;
use conv_cost::{Roofline, Target};

use crate::model::{ConvCostModel, Model};
use crate::status::{ConvCostStatus, Failure, guarded, last_error};
use crate::types::{ConvCostAxis, ConvCostEstimate, ConvCostLayer, ConvCostNetwork};

/// The name of the target at `index`, from 0, or null past the last. It lasts for ever.
#[unsafe(no_mangle)]
pub extern "C" fn conv_cost_target_name(index: usize) -> *const c_char {
    static NAMES: LazyLock<Vec<CString>> = LazyLock::new(|| {
        Target::all()
            .flat_map(|target| CString::new(target.name()))
            .collect()
    });
    NAMES.get(index).map_or(ptr::null(), |name| name.as_ptr())
}

/// Makes the model of any Ethos-U or IPU, with its vendor's defaults. On failure `*model` is null.
///
/// # Safety
/// Each pointer is null or valid, and the string ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_target(
    name: *const c_char,
    model: *mut *mut ConvCostModel,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        create(model, "model", || {
            Model::named(required(string(name)?, "name")?)
        })
    }
}

/// Makes the model of an Ethos-U, such as "ethos-u55-128".
///
/// `ini` is the text of a Vela configuration file, or null for Arm's own. A null `system_config`
/// or `memory_mode` is the accelerator's default. On failure `*model` is null.
///
/// # Safety
/// Each pointer is null or valid, and each string ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_ethos_u(
    accelerator: *const c_char,
    ini: *const c_char,
    system_config: *const c_char,
    memory_mode: *const c_char,
    model: *mut *mut ConvCostModel,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        create(model, "model", || {
            let names = [string(ini)?, string(system_config)?, string(memory_mode)?];
            Model::ethos_u(required(string(accelerator)?, "accelerator")?, names)
        })
    }
}

/// Gives an Ethos-U this many `bytes` of SRAM and a `goal`, as Vela's `--arena-cache-size` and
/// `--optimise` do. With 0 bytes, its memory mode's size holds. On failure it is left as it was.
///
/// # Safety
/// `model` is null or valid, and no other thread is using it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_set_arena(
    model: *mut ConvCostModel,
    bytes: u64,
    goal: u32,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointer.
    let model = unsafe { model.as_mut() };
    guarded(|| required(model, "model")?.0.set_arena(bytes, goal))
}

/// Makes the model of an IPU: "ipu1", "ipu2" or "ipu21".
///
/// `options` is null, or such as "partialsType=half;availableMemoryProportion=0.3". Each search
/// takes at most `budget` steps; 0 is the default. On failure `*model` is null.
///
/// # Safety
/// Each pointer is null or valid, and each string ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_ipu(
    chip: *const c_char,
    options: *const c_char,
    budget: u64,
    model: *mut *mut ConvCostModel,
) -> ConvCostStatus {
    let budget = if budget == 0 {
        Ipu::DEFAULT_BUDGET
    } else {
        budget
    };
    // SAFETY: the caller vouches for the pointers.
    unsafe {
        create(model, "model", || {
            let ipu = Ipu::new(required(string(chip)?, "chip")?.parse()?).with_budget(budget);
            Ok(Model::Ipu(
                ipu.with_options(string(options)?.unwrap_or_default())?
                    .into(),
            ))
        })
    }
}

/// Makes a roofline model, for hardware of your own. On failure `*model` is null.
///
/// # Safety
/// `model` is null or valid.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_roofline(
    macs_per_cycle: u64,
    bytes_per_cycle: f64,
    model: *mut *mut ConvCostModel,
) -> ConvCostStatus {
    let roofline = Roofline::new(macs_per_cycle, bytes_per_cycle);
    // SAFETY: the caller vouches for the pointer.
    unsafe { create(model, "model", || Ok(Model::Other(Box::new(roofline?)))) }
}

/// Frees a model. Null is passed over.
///
/// # Safety
/// `model` is null, or was made by this library and is not used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_free(model: *mut ConvCostModel) {
    if !model.is_null() {
        // SAFETY: it came from `Box::into_raw` in `create`.
        drop(unsafe { Box::from_raw(model) });
    }
}

/// A layer with these channels, no padding, and 1 for every other size.
#[unsafe(no_mangle)]
pub extern "C" fn conv_cost_layer(
    data_type: u32,
    in_channels: u32,
    out_channels: u32,
) -> ConvCostLayer {
    let axis = ConvCostAxis {
        field: 1,
        kernel: 1,
        stride: 1,
        dilation: 1,
        input_dilation: 1,
        padding: [0; 2],
    };
    ConvCostLayer {
        data_type,
        batch: 1,
        groups: 1,
        in_channels,
        out_channels,
        rank: 1,
        axes: [axis; 3],
    }
}

/// Estimates `work` on `layer`. On failure `*estimate` is left as it was.
///
/// # Safety
/// Each pointer is null or valid, and no other thread is using `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_estimate(
    model: *mut ConvCostModel,
    layer: *const ConvCostLayer,
    work: u32,
    estimate: *mut ConvCostEstimate,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointers.
    let (model, layer, estimate) = unsafe { (model.as_mut(), layer.as_ref(), slot(estimate)) };
    guarded(|| {
        let found = required(model, "model")?
            .0
            .estimate(&required(layer, "layer")?.build()?, work)?;
        required(estimate, "estimate")?.write(found.into());
        Ok(())
    })
}

/// Estimates a whole .tflite file on an Ethos-U. On failure `*network` is left as it was.
///
/// # Safety
/// Each pointer is null or valid, `bytes` for `length` bytes, and no other thread is using `model`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn conv_cost_estimate_tflite(
    model: *mut ConvCostModel,
    bytes: *const u8,
    length: usize,
    network: *mut ConvCostNetwork,
) -> ConvCostStatus {
    // SAFETY: the caller vouches for the pointers and the length.
    let (model, bytes, network) = unsafe {
        let bytes = (!bytes.is_null()).then(|| slice::from_raw_parts(bytes, length));
        (model.as_mut(), bytes, slot(network))
    };
    guarded(|| {
        let found = required(model, "model")?
            .0
            .estimate_tflite(required(bytes, "bytes")?)?;
        required(network, "network")?.write(found);
        Ok(())
    })
}

/// The message of this thread's last failure, or an empty string. It lasts until the next failure.
#[unsafe(no_mangle)]
pub extern "C" fn conv_cost_last_error() -> *const c_char {
    last_error()
}

pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T, Failure> {
    argument.ok_or_else(|| Failure::invalid(format_args!("expected {name}, found a null pointer")))
}

/// `pointer` is null, or can be written.
pub(crate) unsafe fn slot<'a, T>(pointer: *mut T) -> Option<&'a mut MaybeUninit<T>> {
    // SAFETY: `MaybeUninit<T>` has the layout of `T`, and asks nothing of its content.
    unsafe { pointer.cast::<MaybeUninit<T>>().as_mut() }
}

/// `pointer` is null, or a string that ends in a zero.
pub(crate) unsafe fn string<'a>(pointer: *const c_char) -> Result<Option<&'a str>, Failure> {
    // SAFETY: it is not null, so it is such a string.
    let text = (!pointer.is_null()).then(|| unsafe { CStr::from_ptr(pointer) }.to_str());
    text.transpose()
        .map_err(|_| Failure::invalid("expected UTF-8 text, found other bytes"))
}

/// `handle` is null, or can be written.
pub(crate) unsafe fn create<T, U: Into<T>>(
    handle: *mut *mut T,
    name: &str,
    make: impl FnOnce() -> Result<U, Failure>,
) -> ConvCostStatus {
    // SAFETY: as above.
    let handle = unsafe { slot(handle) };
    guarded(|| {
        let handle = required(handle, name)?.write(ptr::null_mut());
        *handle = Box::into_raw(Box::new(make()?.into()));
        Ok(())
    })
}
