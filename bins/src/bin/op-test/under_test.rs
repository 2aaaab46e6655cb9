//! The options of `e2e` that `hunt` and `model` take too.

use anyhow::Result;
use e2e_switches::{Remote, Request};
use op_runner::{Mode, Settings};

use crate::ttk_command::one_error_a_line;

#[derive(clap::Args)]
#[command(next_help_heading = "What is tested")]
pub(crate) struct UnderTest {
    /// The Python whose PyTorch is tested, as in `op-test e2e`
    #[arg(long, value_name = "PATH")]
    python: Option<String>,
    /// A Python file or folder that registers backends, devices or operators (repeats)
    #[arg(long, value_name = "PATH")]
    plugin: Vec<String>,
    /// The torch.compile backend [default: inductor, unless --runtime is given]
    #[arg(long, value_name = "NAME")]
    compile_backend: Option<String>,
    /// Run on this type of device, such as cuda or xpu, eagerly too [default: cpu]
    #[arg(long, value_name = "NAME")]
    torch_device: Option<String>,
    /// Export to ONNX, and run on onnxruntime, iree-cpu or iree-vulkan
    #[arg(long, value_name = "NAME")]
    runtime: Option<String>,
    /// The device of iree-vulkan, as `vulkan-target --device` names one
    #[arg(long, value_name = "DEVICE")]
    vulkan_device: Option<String>,
    /// The seed of all that is drawn
    #[arg(long, value_name = "NUMBER")]
    seed: Option<String>,
    /// Give up on one test after this long, such as 90s or 5m
    #[arg(long, value_name = "TIME")]
    pub(crate) timeout: Option<String>,
}

impl UnderTest {
    /// The settings that `e2e` would have, with no table and no result file.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let single = [
            ("python", &self.python),
            ("compile-backend", &self.compile_backend),
            ("torch-device", &self.torch_device),
            ("runtime", &self.runtime),
            ("vulkan-device", &self.vulkan_device),
            ("seed", &self.seed),
            ("timeout", &self.timeout),
        ];
        let given = |(name, value): (_, &Option<_>)| Some(format!("--{name}={}", value.as_ref()?));
        let mut words = Vec::from_iter(single.into_iter().filter_map(given));
        words.extend(["--input=-", "--backend=cpu"].map(String::from));
        if self.runtime.is_none() || self.compile_backend.is_some() {
            words.push("-c".into());
        }
        let Request::Run(typed) = e2e_switches::parse(&words).map_err(one_error_a_line)? else {
            unreachable!("no word asks for the help")
        };
        let switches = typed.resolve(Remote::Absent).map_err(one_error_a_line)?;
        let mut settings = Settings::from_switches(&typed, &switches, Mode::Test)?;
        settings.plugins = self.plugin.iter().map(Into::into).collect();
        settings.results = None;
        Ok(settings)
    }
}
