//! An installation of IREE's tools.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use vulkan_target::Release;
use whole_file::scratch_folder;

use crate::{Error, Failure, Kernel, Verdict, process};

const COMPILER: &str = "iree-compile";
const RUNTIME: &str = "iree-run-module";
const MODULE: &str = "kernel.vmfb";

/// `iree-compile` and `iree-run-module`, and how long each run of one may take.
#[derive(Clone, Debug)]
pub struct Iree {
    folder: PathBuf,
    time_limit: Duration,
}

impl Iree {
    /// The tools that the `PATH` leads to, with a time limit of a minute.
    pub fn on_path() -> Self {
        Self::in_folder("")
    }

    /// The tools of the Python environment that this program is installed in, if it has the
    /// compiler, or else those [on the `PATH`](Self::on_path).
    pub fn installed() -> Self {
        let mut compiler = timed_process::installed::program(COMPILER);
        compiler.pop();
        Self::in_folder(compiler)
    }

    /// The tools in `folder`, with a time limit of a minute.
    pub fn in_folder(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
            time_limit: Duration::from_secs(60),
        }
    }

    /// Sets how long each run of a tool may take.
    #[must_use]
    pub fn with_time_limit(self, time_limit: Duration) -> Self {
        Self { time_limit, ..self }
    }

    /// Asks the compiler for its release.
    ///
    /// # Errors
    /// If it is not installed, or does not say.
    pub fn release(&self) -> Result<Release, Error> {
        let output = process::run(self.tool(COMPILER).arg("--version"), self.time_limit)?;
        let no_release = |found| Error::NoRelease { found };
        let output = output.map_err(|failure| no_release(format!("a failure: {failure}")))?;
        let (_, rest) = output.split_once("compiler version ").unwrap_or_default();
        let word = rest.split_whitespace().next().unwrap_or_default();
        word.parse().map_err(|_| no_release(format!("{word:?}")))
    }

    /// Compiles `kernel` with `arguments`, and runs nothing.
    ///
    /// # Errors
    /// If the compiler cannot be started.
    pub fn compile(&self, kernel: Kernel, arguments: &[String]) -> Result<Verdict, Error> {
        self.compile_into(scratch_folder()?.path(), kernel, arguments)
    }

    /// Compiles `kernel` with `arguments`, runs it on the device `uri`, and checks its numbers.
    ///
    /// # Errors
    /// If a tool cannot be started.
    pub fn test(&self, kernel: Kernel, arguments: &[String], uri: &str) -> Result<Verdict, Error> {
        let scratch = scratch_folder()?;
        match self.compile_into(scratch.path(), kernel, arguments)? {
            Verdict::Compiled => self.run_from(scratch.path(), kernel, uri),
            failed => Ok(failed),
        }
    }

    fn compile_into(
        &self,
        scratch: &Path,
        kernel: Kernel,
        arguments: &[String],
    ) -> Result<Verdict, Error> {
        let program = scratch.join("kernel.mlir");
        fs::write(&program, kernel.program())?;
        let mut command = self.tool(COMPILER);
        command.arg(program).args(arguments).args(kernel.argument());
        command.arg("-o").arg(scratch.join(MODULE));
        let outcome = process::run(&mut command, self.time_limit)?;
        Ok(outcome.map_or_else(Verdict::NotCompiled, |_| Verdict::Compiled))
    }

    fn run_from(&self, scratch: &Path, kernel: Kernel, uri: &str) -> Result<Verdict, Error> {
        let mut command = self.tool(RUNTIME);
        command.args([&format!("--device={uri}"), "--function=main"]);
        command.arg(with_path("--module=", &scratch.join(MODULE)));
        for (index, (input, values)) in kernel.inputs().iter().zip(kernel.values()).enumerate() {
            let file = scratch.join(format!("input{index}.bin"));
            fs::write(&file, input.encode(&values))?;
            command.arg(with_path(&format!("--input={input}=@"), &file));
        }
        let (output, file) = (kernel.output(), scratch.join("output.bin"));
        command.arg(with_path("--output=@", &file));

        if let Err(failure) = process::run(&mut command, self.time_limit)? {
            return Ok(Verdict::NotRun(failure));
        }
        let Some(found) = fs::read(file).ok().and_then(|bytes| output.decode(&bytes)) else {
            let failure = Failure::Refused(format!("it wrote no result of {output}"));
            return Ok(Verdict::NotRun(failure));
        };
        Ok(kernel.check(&found).map_or(Verdict::Right, Verdict::Wrong))
    }

    fn tool(&self, name: &str) -> Command {
        Command::new(self.folder.join(name))
    }
}

fn with_path(flag: &str, path: &Path) -> OsString {
    let mut argument = OsString::from(flag);
    argument.push(path);
    argument
}
