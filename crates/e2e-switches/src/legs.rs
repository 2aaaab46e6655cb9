//! What each leg asks of PyTorch and of `torch_npu`.

use std::fmt;

use crate::{Backend, CoreLimit, Execution, Leg, Runtime};

const RUNNING_ORDER: [Leg; 5] = [
    Leg::Eager,
    Leg::Aclgraph,
    Leg::Const,
    Leg::Dynamic,
    Leg::Runtime,
];

/// How one leg makes its call.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct LegSettings {
    /// Which leg it is.
    #[cfg_attr(feature = "serde", serde(rename = "name"))]
    pub leg: Leg,
    /// The arguments of `torch.compile`, unless the API is called directly.
    pub compile: Option<Compile>,
    /// What is set before the call.
    #[cfg_attr(feature = "serde", serde(serialize_with = "as_map"))]
    pub options: Vec<BackendOption>,
    /// What the call is wrapped in.
    pub scopes: Vec<Scope>,
    /// What runs the exported call, in the runtime leg.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub runtime: Option<Runtime>,
}

/// The arguments of `torch.compile`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Compile {
    /// The compiler.
    pub backend: CompileBackend,
    /// Whether shapes may vary.
    pub dynamic: bool,
    /// Whether a graph break is an error.
    pub fullgraph: bool,
}

/// A backend of `torch.compile`.
#[derive(Clone, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum CompileBackend {
    /// `inductor`, PyTorch's default.
    Inductor,
    /// `torchair`, which builds graphs for Ascend's Graph Engine (GE). It is made by
    /// `torchair.get_npu_backend`.
    Torchair,
    /// `npugraph_ex`, which captures and replays. It exists only for Ascend devices.
    NpugraphEx,
    /// The one that `--compile-backend` names.
    #[strum(transparent)]
    Named(String),
}

/// One setting of an Ascend backend. It prints as `name=value`, as Python spells it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BackendOption {
    /// The argument `jit_compile` of `torch_npu.npu.set_compile_mode`.
    JitCompile(bool),
    /// GE's global option `ge.jit_compile`, set to `"0"`.
    GeJitCompileOff,
    /// GE's option `ge.aicoreNum`, set to `"AI|VECTOR"` through `ge_config.aicore_num` of
    /// torchair's `CompilerConfig`.
    GeAicoreNum(CoreLimit),
    /// `static_kernel_compile` of `npugraph_ex`.
    StaticKernelCompile(bool),
    /// `super_kernel_optimize` of `npugraph_ex`.
    SuperKernelOptimize(bool),
    /// `clone_input` of `npugraph_ex`.
    CloneInput(bool),
    /// `debug_per_op_max_core_num` in `super_kernel_debug_options` of `npugraph_ex`.
    DebugPerOpMaxCoreNum(u32),
}

/// Something that a leg's call is wrapped in. It prints as the Python that enters it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Scope {
    /// The context `torch_npu.npu.npugraph_ex.scope.limit_core_num`.
    LimitCoreNum(CoreLimit),
    /// The context `torchair.scope.super_kernel`, named after the case's API.
    TorchairSuperKernel,
    /// `torch.npu.super_kernel_scope_begin` and `_end`, named after the case's API.
    NpuSuperKernel,
}

impl Execution {
    /// The settings of each leg that is on, in running order: eager, aclgraph, const, dynamic, runtime.
    ///
    /// On the CPU there is nothing to set, and graphs go to Inductor. The aclgraph leg has no such
    /// form, so it keeps its Ascend settings there, and cannot run.
    pub fn leg_settings(&self) -> Vec<LegSettings> {
        let legs = RUNNING_ORDER
            .into_iter()
            .filter(|leg| self.legs.contains(leg));
        legs.map(|leg| self.settings(leg)).collect()
    }

    fn settings(&self, leg: Leg) -> LegSettings {
        let mut options = Vec::new();
        let mut scopes = Vec::new();
        let backend = match (leg, self.backend) {
            (Leg::Eager, Backend::Cpu) | (Leg::Runtime, _) => None,
            (Leg::Const | Leg::Dynamic, _) if self.compile_backend.is_some() => {
                self.compile_backend.clone().map(CompileBackend::Named)
            }
            (Leg::Const | Leg::Dynamic, Backend::Cpu) => Some(CompileBackend::Inductor),
            (Leg::Eager, _) => {
                options.push(BackendOption::JitCompile(!self.reuse_binaries));
                None
            }
            (Leg::Const | Leg::Dynamic, _) => {
                if self.reuse_binaries {
                    options.push(BackendOption::GeJitCompileOff);
                }
                options.extend(self.core_limit.map(BackendOption::GeAicoreNum));
                scopes.extend(self.super_kernel.then_some(Scope::TorchairSuperKernel));
                Some(CompileBackend::Torchair)
            }
            (Leg::Aclgraph, _) => {
                options.push(BackendOption::StaticKernelCompile(!self.reuse_binaries));
                scopes.extend(self.core_limit.map(Scope::LimitCoreNum));
                if self.super_kernel {
                    options.extend([
                        BackendOption::SuperKernelOptimize(true),
                        BackendOption::CloneInput(false),
                        BackendOption::DebugPerOpMaxCoreNum(1),
                    ]);
                    scopes.push(Scope::NpuSuperKernel);
                }
                Some(CompileBackend::NpugraphEx)
            }
        };
        let compile = backend.map(|backend| Compile {
            backend,
            dynamic: leg == Leg::Dynamic,
            fullgraph: self.fullgraph,
        });
        LegSettings {
            leg,
            compile,
            options,
            scopes,
            runtime: self.runtime.filter(|_| leg == Leg::Runtime),
        }
    }
}

/// An option's value, as Python receives it.
pub(crate) enum Value {
    Bool(bool),
    Text(String),
    /// A dict with one entry.
    Entry(&'static str, u32),
}

impl BackendOption {
    /// The name and value that the backend knows it by.
    pub(crate) fn entry(&self) -> (&'static str, Value) {
        match *self {
            Self::JitCompile(on) => ("jit_compile", Value::Bool(on)),
            Self::GeJitCompileOff => ("ge.jit_compile", Value::Text("0".into())),
            Self::GeAicoreNum(limit) => ("ge.aicoreNum", Value::Text(limit.template("|"))),
            Self::StaticKernelCompile(on) => ("static_kernel_compile", Value::Bool(on)),
            Self::SuperKernelOptimize(on) => ("super_kernel_optimize", Value::Bool(on)),
            Self::CloneInput(on) => ("clone_input", Value::Bool(on)),
            Self::DebugPerOpMaxCoreNum(cores) => (
                "super_kernel_debug_options",
                Value::Entry("debug_per_op_max_core_num", cores),
            ),
        }
    }
}

/// A leg's options, as a map from the backend's own names.
#[cfg(feature = "serde")]
fn as_map<S: serde::Serializer>(all: &[BackendOption], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(all.iter().map(BackendOption::entry))
}

impl Scope {
    /// The function that enters it.
    pub(crate) fn function(&self) -> &'static str {
        match self {
            Self::LimitCoreNum(_) => "torch_npu.npu.npugraph_ex.scope.limit_core_num",
            Self::TorchairSuperKernel => "torchair.scope.super_kernel",
            Self::NpuSuperKernel => "torch.npu.super_kernel_scope_begin",
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(true) => f.write_str("True"),
            Self::Bool(false) => f.write_str("False"),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Entry(key, value) => write!(f, "{{{key:?}: {value}}}"),
        }
    }
}

impl fmt::Display for Compile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [dynamic, fullgraph] = [self.dynamic, self.fullgraph].map(Value::Bool);
        let backend = &self.backend;
        write!(
            f,
            "torch.compile with {backend}, dynamic={dynamic}, fullgraph={fullgraph}"
        )
    }
}

impl fmt::Display for BackendOption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, value) = self.entry();
        write!(f, "{name}={value}")
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = match self {
            Self::LimitCoreNum(limit) => &limit.template(", "),
            Self::TorchairSuperKernel => "api_name, \"\"",
            Self::NpuSuperKernel => "api_name",
        };
        write!(f, "{}({arguments})", self.function())
    }
}
