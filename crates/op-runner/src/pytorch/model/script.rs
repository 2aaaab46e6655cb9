//! A script that shows a model's fault, and needs only PyTorch and the run's plugins.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use op_cases::Literal;
use tensor_compare::{DType, Method};

use super::judging::Fault;
use super::search::Found;
use super::session::{Session, Step, Way};
use crate::pytorch::reproducer::{framed, library, setup};
use crate::{Error, Failure};

/// What the code of a graph and its literals may use.
const IMPORTS: [&str; 4] = [
    "from math import inf, nan",
    "import math",
    "import operator",
    "import torch",
];
const FLOATS: [DType; 8] = [
    DType::Float8E4M3,
    DType::Float8E5M2,
    DType::Float16,
    DType::BFloat16,
    DType::Float32,
    DType::Float64,
    DType::Complex64,
    DType::Complex128,
];

/// Writes the shortest script that fails in a new process: of the small case on drawn values, or on
/// its real ones, or else of the whole model. The inner error says why there is none.
pub(super) fn write(
    session: &mut Session,
    way: &Way,
    found: &Found,
    folder: &Path,
) -> Result<Result<PathBuf, String>, Error> {
    (session.progress)("trying the reproducer");
    let scratch = whole_file::scratch_folder().map_err(|it| Error::unwritten(folder, it))?;
    let trial = scratch.path().join("reproducer.py");
    let small = found.small.iter().flat_map(|it| [(it, true), (it, false)]);
    let mut last = String::new();
    for (fault, redraws) in small.chain(found.whole.iter().map(|it| (it, false))) {
        session.revive()?;
        // A hang is not waited for, so its values stay.
        let hangs = fault.failure.reason == Failure::TIMEOUT;
        let text = match text(session, way, fault, redraws && !hangs) {
            Ok(text) if text != last => text,
            _ => continue,
        };
        fs::write(&trial, &text).map_err(|it| Error::unwritten(&trial, it))?;
        if hangs || fails(session, way, fault, &trial).unwrap_or(false) {
            let source = session.source;
            let stem = source.file.file_stem().unwrap_or_default().display();
            let path = folder.join(format!("{stem}_{}.py", source.function));
            let written = fs::create_dir_all(folder)
                .and_then(|()| whole_file::write(&path, text.as_bytes()))
                .map_err(|it| Error::unwritten(&path, it).to_string());
            return Ok(written.map(|()| path));
        }
        last = text;
    }
    session.unless_stopped()?;
    Ok(Err("no script was seen to fail in a new process".to_owned()))
}

fn fails(session: &mut Session, way: &Way, fault: &Fault, path: &Path) -> Result<bool, Failure> {
    session.compilations += usize::from(way.compiles());
    let reply = session.ask(Step::TryScript { path })?;
    reply.field(match fault.has_results {
        true => "is_wrong",
        false => "has_failed",
    })
}

fn text(session: &mut Session, way: &Way, fault: &Fault, redraws: bool) -> Result<String, Failure> {
    let reply = session.ask(Step::Script {
        way,
        piece: fault.piece.as_ref(),
        draws: fault.draws,
        redraws,
    })?;
    let (source, packed): (String, Vec<String>) = (reply.field("source")?, reply.field("packed")?);
    let code = format!("{source}\n\n\ndef main():\n{}", main(session, way, fault));
    let (mut imports, library) = library::needed_by(&code);
    imports.extend(IMPORTS.map(String::from));

    let last = fault.piece.iter().flatten().last();
    let subject = last.map(|&at| session.operators[at].operator.to_string());
    let subject = subject.unwrap_or_else(|| "The whole model".to_owned());
    let version = &session.installation.environment.version;
    let about = format!("{subject}, with {way}, PyTorch {version}");
    let comments = [about, fault.failure.to_string()];
    let limits = FLOATS.map(limits).concat();
    let library = format!("{library}\n\n\nLIMITS = {{\n{limits}}}\nPACKED = {packed:?}");
    Ok(framed(comments, &imports, &code, &library))
}

fn main(session: &Session, way: &Way, fault: &Fault) -> String {
    let installation = &session.installation;
    let target = way.runtime.and(installation.runtime.as_ref());
    let prepare = match (&way.backend, target) {
        (Some(backend), _) => format!("compiled_by({})", Literal::Str(backend.clone())),
        (_, Some(target)) => format!("ExportedTo(runtime_of({}))", serde_json::json!(target)),
        _ => "as_it_is".to_owned(),
    };
    let device = Literal::Str(way.device.clone());
    let [needs_graph, trusts] = [way.backend.is_some(), fault.trusts_reference].map(Literal::Bool);
    let options = format!("needs_graph={needs_graph}, trusts_reference={trusts}");
    let eager = installation.leg_settings(e2e_switches::Leg::Eager);
    let mut lines = eager.map_or(Vec::new(), |leg| setup(installation, &leg));
    lines.push("show_every_operator()".to_owned());
    lines.push(format!(
        "check_model(case(), {prepare}, {device}, LIMITS, {options})"
    ));
    lines.iter().map(|line| format!("    {line}")).join("\n")
}

fn limits(dtype: DType) -> String {
    let all = tensor_compare::Settings::default().limits(Method::Scaled, dtype);
    let named = |(name, value)| format!("{name}={}", Literal::Float(value));
    let all = all.into_iter().map(named).join(", ");
    format!("    torch.{dtype}: dict({all}),\n")
}
