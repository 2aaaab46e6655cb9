//! Which legs run, and on what.

use std::collections::BTreeSet;

use crate::finding::Errors;
use crate::groups::extras::ExtraOptions;
use crate::values::boolean::{self, OptionalBool};
use crate::values::choice::one_of;
use crate::values::integer;
use crate::{CoreLimit, Finding};

#[derive(clap::Args, Clone, Debug, PartialEq, Eq)]
pub(crate) struct ExecutionOptions {
    /// The eager leg: call the API directly [default: true]
    #[arg(long, optional_bool())]
    eager: Option<String>,

    /// The const leg: torch.compile the call for fixed shapes [default: false]
    #[arg(short, long, optional_bool())]
    r#const: Option<String>,

    /// The dynamic leg: torch.compile the call for shapes that may vary [default: false]
    #[arg(short, long, optional_bool())]
    dynamic: Option<String>,

    /// The aclgraph leg: capture the call on an Ascend device and replay it
    #[arg(long)]
    aclgraph: bool,

    /// Reuse prebuilt kernels; false compiles them during the run [default: true]
    #[arg(short, long, optional_bool())]
    pub(crate) binary: Option<String>,

    /// With 1, a graph break fails the leg [default: 0]
    #[arg(long, value_name = "0|1", value_parser = integer::up_to::<1>)]
    fullgraph: Option<u8>,

    /// Compile each graph leg as a SuperKernel, which turns binary reuse off
    #[arg(long)]
    super_kernel: bool,

    /// Cap the cores of the graph legs: `8` caps AI cores, `,16` vector cores, and `8,16` both
    #[arg(long, value_name = "AI,VECTOR")]
    core_limit: Option<String>,

    /// An Ascend device (the CPU, if none is found), its simulator, or the CPU [default: npu]
    #[arg(long, value_name = "NAME", value_parser = one_of::<Backend>())]
    backend: Option<Backend>,
}

/// A way to make a case's call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<Leg>)]
#[strum(serialize_all = "snake_case")]
pub enum Leg {
    /// `eager`: the API itself.
    Eager,
    /// `const`: compiled for fixed shapes.
    Const,
    /// `dynamic`: compiled for shapes that may vary.
    Dynamic,
    /// `aclgraph`: captured on an Ascend device and replayed.
    Aclgraph,
    /// `runtime`: exported to ONNX, and run by a [`Runtime`].
    Runtime,
}

/// What runs a case that is exported to ONNX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<Runtime>)]
#[strum(serialize_all = "kebab-case")]
pub enum Runtime {
    /// `onnxruntime`: ONNX Runtime on the CPU.
    #[strum(serialize = "onnxruntime")]
    OnnxRuntime,
    /// `iree-cpu`: IREE on the CPU.
    IreeCpu,
    /// `iree-vulkan`: IREE on a Vulkan device.
    IreeVulkan,
}

/// What the legs run on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
#[derive(strum::Display, strum::EnumString, strum::VariantNames)]
#[strum(parse_err_ty = Finding, parse_err_fn = Finding::unknown::<Backend>)]
#[strum(serialize_all = "snake_case")]
pub enum Backend {
    /// `npu`: an Ascend device.
    Npu,
    /// `npusim`: the simulator of one.
    #[strum(serialize = "npusim")]
    Simulator,
    /// `cpu`: the host.
    Cpu,
}

/// Which legs run, and on what. [`Execution::leg_settings`] says what that means for each leg.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Execution {
    /// The legs that are on: at least one.
    pub legs: BTreeSet<Leg>,
    /// What they run on.
    pub backend: Backend,
    /// Whether prebuilt kernels are used.
    pub reuse_binaries: bool,
    /// Whether a graph break is an error.
    pub fullgraph: bool,
    /// Whether graph legs are compiled as a SuperKernel.
    pub super_kernel: bool,
    /// The most cores that a graph leg may use.
    pub core_limit: Option<CoreLimit>,
    /// The compiler of the const and dynamic legs, if it is not left to the backend.
    pub compile_backend: Option<String>,
    /// The runtime of the runtime leg, if that is on.
    pub runtime: Option<Runtime>,
}

/// The eager leg alone, on the CPU.
impl Default for Execution {
    fn default() -> Self {
        Self {
            legs: [Leg::Eager].into(),
            backend: Backend::Cpu,
            reuse_binaries: true,
            fullgraph: false,
            super_kernel: false,
            core_limit: None,
            compile_backend: None,
            runtime: None,
        }
    }
}

impl Execution {
    /// Whether a leg is on that the framework itself compiles.
    pub fn has_graph_leg(&self) -> bool {
        let is_direct = |leg: &Leg| matches!(leg, Leg::Eager | Leg::Runtime);
        !self.legs.iter().all(is_direct)
    }
}

impl ExecutionOptions {
    /// A runtime needs no Ascend device.
    pub(crate) fn backend(&self, extras: &ExtraOptions) -> Backend {
        let usual = extras.runtime.map_or(Backend::Npu, |_| Backend::Cpu);
        self.backend.unwrap_or(usual)
    }

    pub(crate) fn resolve(&self, extras: &ExtraOptions, errors: &mut Errors) -> Execution {
        let mut is_on = |option, word: Option<&str>, default| {
            boolean::read(option, word, errors).unwrap_or(default)
        };
        let legs = [
            is_on("--eager", self.eager.as_deref(), true).then_some(Leg::Eager),
            is_on("--const", self.r#const.as_deref(), false).then_some(Leg::Const),
            is_on("--dynamic", self.dynamic.as_deref(), false).then_some(Leg::Dynamic),
            self.aclgraph.then_some(Leg::Aclgraph),
            extras.runtime.map(|_| Leg::Runtime),
        ];
        // `-b release` is no slip: it is a value of this option in `ttk kernel`.
        let binary = self.binary.as_deref();
        let binary = binary.filter(|word| !word.eq_ignore_ascii_case("release"));
        Execution {
            legs: legs.into_iter().flatten().collect(),
            backend: self.backend(extras),
            reuse_binaries: is_on("--binary", binary, true),
            fullgraph: self.fullgraph == Some(1),
            super_kernel: self.super_kernel,
            core_limit: errors.read("--core-limit", self.core_limit.as_deref(), str::parse),
            compile_backend: extras.compile_backend.clone(),
            runtime: extras.runtime,
        }
    }
}
