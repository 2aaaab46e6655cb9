//! Each command loads, calls the library and prints.

use std::fmt::Display;
use std::path::Path;

use accelkit::output::{self, Format};
use accelkit::{Answer, input};
use anyhow::{Context, Result};
use iree_runner::{Iree, SelfTest};
use serde::Serialize;
use vulkan_target::summary::{
    ArchitectureSummary, AuditSummary, DeviceList, FlagsSummary, FleetSummary, UriSummary,
};
use vulkan_target::{Flags, Mode, NoTarget, Preset, Release, choose};

use crate::cli::{Cli, Compiler, Fleet, Identity, Selftest, Target};
use crate::load;

impl Cli {
    pub(crate) fn list(&self) -> Result<Answer> {
        let devices = load::devices(self)?;
        let choice = choose(&devices, self.device.as_ref())?;
        self.answer(DeviceList::new(&devices, choice), true)
    }

    pub(crate) fn save(&self, file: Option<&Path>) -> Result<Answer> {
        let report = vulkan_target::write_report(&match self.device {
            Some(_) => vec![load::device(self)?],
            None => load::devices(self)?,
        });
        match file.filter(|&file| !input::is_stdin(file)) {
            Some(file) => {
                (self.from.iter()).try_for_each(|from| output::keep_apart(from, file))?;
                output::write_file(file, report.as_bytes())?;
            }
            None => output::print_raw(report)?,
        }
        Ok(Answer::Yes)
    }

    pub(crate) fn classify(&self, identity: &Identity) -> Result<Answer> {
        let device = load::identified(self, identity)?;
        let class = vulkan_target::classify(&device).map_err(output::error);
        self.answer(ArchitectureSummary::new(&device, None), class.is_ok())
    }

    pub(crate) fn flags(&self, target: &Target) -> Result<Answer> {
        let mut device = load::device(self)?;
        device.os = target.os.or(device.os);
        let release = match target.mode {
            // Whoever asks for a triple means an old compiler, whatever is installed.
            Mode::Legacy => target.compiler.iree,
            _ => load::release(&target.compiler),
        };
        let flags = (target.mode).flags_without(&device, release, &target.model.unused());
        print_caveats(flags.as_ref());
        let summary = FlagsSummary::new(&device, target.mode, release, &flags);
        self.answer(summary, flags.is_ok())
    }

    pub(crate) fn uri(&self, compiler: &Compiler) -> Result<Answer> {
        let (device, release) = (load::device(self)?, load::release(compiler));
        let uri = vulkan_target::device_uri(&device, release).inspect_err(|it| output::error(it));
        self.answer(UriSummary::new(&device, release, &uri), uri.is_ok())
    }

    pub(crate) fn audit(&self, preset: &Preset) -> Result<Answer> {
        let device = load::device(self)?;
        let audit = vulkan_target::audit(preset, &device)?;
        let is_clean = audit.overclaims.is_empty();
        self.answer(AuditSummary::new(preset, &device, &audit), is_clean)
    }

    pub(crate) fn common(&self, fleet: &Fleet) -> Result<Answer> {
        let (mut files, mut devices) = (Vec::new(), Vec::new());
        for path in self.from.iter().chain(&fleet.files) {
            let device = load::pick(load::report(path)?, self.device.as_ref());
            devices.push(device.with_context(|| input::name(path))?);
            files.push(input::name(path));
        }
        let (release, unused) = (load::release(&fleet.compiler), fleet.model.unused());
        let common = vulkan_target::common_flags_without(&devices, release, &unused);
        for &(index, ref caveat) in common.iter().flat_map(|it| &it.device_caveats) {
            let (name, file) = (&devices[index].name, &files[index]);
            output::warn(format_args!("{name} ({file}): {caveat}"));
        }
        print_caveats(common.as_ref().map(|it| &it.flags));
        let summary = FleetSummary::new(&files, &devices, &common);
        if self.format == Format::Text && common.is_ok() {
            output::note(format!("what the fleet gets\n{}", summary.table()).trim_end());
        }
        self.answer(summary, common.is_ok())
    }

    pub(crate) fn selftest(&self, options: &Selftest) -> Result<Answer> {
        let device = load::device(self)?;
        let release = load::release(&options.compiler).unwrap_or(Release::NEWEST);
        let flags = match &options.target {
            Some(target) => Flags::unchecked(target, release),
            None => options.mode.flags_to_test(&device, Some(release))?,
        };
        let flags = flags.for_model_without(&options.model.unused());
        print_caveats(Ok(&flags));
        let host = (!options.compile_only).then(|| load::host(self, options, &device));
        let (host, mut test) = (host.transpose()?, SelfTest::new(&device, &flags, release));
        (test.host, test.unused) = (host.as_ref(), options.model.unused());
        if !options.kernel.is_empty() {
            test.kernels.clone_from(&options.kernel);
        }
        let iree = Iree::installed().with_time_limit(options.timeout);
        let report = iree.self_test(&test)?;
        self.answer(&report, report.passed)
    }

    fn answer(&self, result: impl Display + Serialize, is_yes: bool) -> Result<Answer> {
        match self.format {
            Format::Text => output::print(result)?,
            Format::Json => output::print_json(&result)?,
        }
        Ok(is_yes.into())
    }
}

/// They go to standard error, so that `$(vulkan-target flags)` holds the flags alone.
fn print_caveats(flags: Result<&Flags, &NoTarget>) {
    match flags {
        Ok(flags) => flags.caveats.iter().for_each(output::warn),
        Err(why) => output::error(why),
    }
}
