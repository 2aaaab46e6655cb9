//! Resolving the options, with the rules and warnings that span several of them.

use crate::command::Options;
use crate::finding::Errors;
use crate::groups::extras::{ExtraOptions, time_limit};
use crate::{
    Backend, Code, DumpFormat, DumpItem, Finding, GoldenMode, Rejection, Remote, Switches,
};

pub(crate) fn resolve(
    options: &Options,
    extras: &ExtraOptions,
    remote: Remote,
) -> Result<Switches, Rejection> {
    let mut errors = Errors::default();
    let backend = options.execution.backend(extras);
    let mut switches = Switches {
        files: options.files.resolve(),
        selection: options.selection.resolve(&mut errors),
        execution: options.execution.resolve(extras, &mut errors),
        checking: options.checking.resolve(),
        data: options.data.resolve(&mut errors),
        timing: options.timing.resolve(backend, &mut errors),
        machine: options.machine.resolve(backend, &mut errors),
        simulator: options.simulator.resolve(),
        extras: extras.resolve(&mut errors),
        warnings: Vec::new(),
    };
    let timeout = errors.read("--timeout", extras.timeout.as_deref(), time_limit);
    switches.machine.timeout = timeout.unwrap_or(switches.machine.timeout);
    check(&switches, options, remote, &mut errors);
    errors.finish()?;
    give_way(&mut switches, remote);
    switches.data.default_folder(&switches.checking.plugins);
    Ok(switches)
}

/// Notes each combination that cannot run.
fn check(switches: &Switches, options: &Options, remote: Remote, errors: &mut Errors) {
    let Switches {
        execution,
        checking,
        data,
        ..
    } = switches;
    let mut refuse = |code, broken: bool, message: &str| {
        if broken {
            errors.add(Finding::new(code, message));
        }
    };

    let super_kernel = execution.super_kernel;
    refuse(
        Code::SuperKernelWithReuse,
        super_kernel && execution.reuse_binaries && options.execution.binary.is_some(),
        "--super-kernel builds its own kernels, so --binary cannot be on; leave out -b",
    );
    refuse(
        Code::NoLeg,
        execution.legs.is_empty(),
        "--eager is off and so is every other leg; add -c, -d or --aclgraph",
    );
    refuse(
        Code::SuperKernelOnCpu,
        super_kernel && execution.backend == Backend::Cpu,
        "--super-kernel is for Ascend devices, so it cannot go with --backend cpu",
    );
    refuse(
        Code::SuperKernelWithoutGraph,
        super_kernel && !execution.has_graph_leg(),
        "--super-kernel acts on graph legs and none is on; add -c, -d or --aclgraph",
    );

    let replay = !data.prepare_only && !data.folders.is_empty();
    refuse(
        Code::ReplayWithGoldenMode,
        replay && checking.golden_mode != GoldenMode::Enable,
        "replaying --manual-data-dirs needs --golden-mode Enable, which is the default",
    );
    refuse(
        Code::ReplayWithValidate,
        replay && checking.validate_only,
        "--validate runs nothing, so it cannot replay --manual-data-dirs; leave one out",
    );

    let prepare = data.prepare_only;
    let dumps = |item| data.dump.contains(&item);
    refuse(
        Code::PrepareOnSimulator,
        prepare && execution.backend == Backend::Simulator,
        "--no-prof cannot go with --backend npusim; prepare the data with --backend cpu",
    );
    refuse(
        Code::PrepareWithoutInputs,
        prepare && !dumps(DumpItem::Input),
        "--no-prof saves data for replay, which needs the inputs; add `in` to --dump",
    );
    refuse(
        Code::PrepareAsPrint,
        prepare && data.dump_format == DumpFormat::Print,
        "--no-prof must write files, and --dump-format print writes none; use bin, npy or pt",
    );
    refuse(
        Code::PrepareDisabledGolden,
        prepare && dumps(DumpItem::Golden) && checking.golden_mode == GoldenMode::Disable,
        "--no-prof has no golden to save under --golden-mode Disable; use --dump in",
    );
    refuse(
        Code::PrepareIntoSeveralFolders,
        prepare && data.folders.len() > 1,
        "--no-prof writes to one folder, and --manual-data-dirs names several",
    );
    refuse(
        Code::PrepareWithSeveralPlugins,
        prepare && data.folders.is_empty() && checking.plugins.len() > 1,
        "--no-prof writes next to the plugin, and --plugin names several; \
         choose a folder with --manual-data-dirs",
    );

    refuse(
        Code::TimingWithoutRemote,
        remote == Remote::Absent && checking.time_remote,
        "--xpu-perf times a remote device, and no endpoint is configured",
    );
    refuse(
        Code::GoldenWithoutRemote,
        remote == Remote::Absent && checking.golden_mode == GoldenMode::Remote,
        "--golden-mode XPU takes the golden from a remote device, and no endpoint is configured",
    );
}

/// Turns off, with a warning, each setting that the others rule out.
fn give_way(switches: &mut Switches, remote: Remote) {
    let Switches {
        execution,
        data,
        warnings,
        ..
    } = switches;
    let mut warn = |code, message: &str| warnings.push(Finding::new(code, message));

    if execution.reuse_binaries && execution.super_kernel {
        execution.reuse_binaries = false;
        warn(
            Code::ReuseOffForSuperKernel,
            "--super-kernel turns binary reuse off; -b=false avoids this warning",
        );
    }
    if execution.reuse_binaries && execution.backend == Backend::Simulator {
        execution.reuse_binaries = false;
        warn(
            Code::ReuseOffForSimulator,
            "--backend npusim turns binary reuse off; -b=false avoids this warning",
        );
    }
    if remote == Remote::Absent && data.dump.remove(&DumpItem::Remote) {
        warn(
            Code::RemoteDumpDropped,
            "--dump leaves out `xpu`, as no remote endpoint is configured",
        );
    }
}
