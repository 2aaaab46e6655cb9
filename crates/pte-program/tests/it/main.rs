//! The crate through its public interface.

#![allow(clippy::unwrap_used, reason = "a failure in a helper fails the test")]

use pte_program::{ErrorKind, Program, StreamError, VelaStream, is_pte};
use test_support::{Pte, PteDelegate, PteMethod};

fn other(backend: &'static str, data: &[u8]) -> PteDelegate {
    let (data, flags) = (data.into(), "--fast".into());
    PteDelegate {
        backend,
        data,
        flags,
    }
}

fn two_methods(in_segments: bool) -> Pte {
    let encode = PteMethod {
        name: "encode",
        buffers: vec![1000, 24],
        kernels: vec!["aten::add", "aten::mul", "aten::add"],
        delegates: vec![other("First", b"abc"), other("Second", b"defg")],
        ..PteMethod::default()
    };
    let decode = PteMethod {
        name: "decode",
        delegates: vec![other("Second", b"defg")],
        ..PteMethod::default()
    };
    Pte {
        methods: vec![encode, decode],
        in_segments,
        ..Pte::default()
    }
}

#[test]
fn a_program_reads_alike_wherever_its_data_is() {
    let programs = [false, true].map(two_methods);
    for file in programs.iter().flat_map(|it| [it.file(), it.bundled()]) {
        assert!(is_pte(&file[..8]));
        let [encode, decode] = &Program::parse(&file).unwrap().methods[..] else {
            panic!("two methods");
        };
        let sizes = [encode, decode].map(|it| (it.name, it.planned_bytes, it.unplanned_bytes));
        // The second leaves 12 floats and 10 bytes to the application.
        assert_eq!(sizes, [("encode", 1024, 0), ("decode", 0, 12 * 4 + 10)]);
        let operators = encode
            .operators
            .iter()
            .map(|it| (it.name, it.overload, it.calls));
        assert!(operators.eq([("aten::add", "out", 2), ("aten::mul", "out", 1)]));
        let delegates = encode.delegates.iter().chain(&decode.delegates);
        let delegates = delegates.map(|it| (it.backend, it.data, it.compile_flags, it.calls));
        let second = ("Second", &b"defg"[..], "--fast", 1);
        assert!(delegates.eq([("First", &b"abc"[..], "--fast", 1), second, second]));
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    for file in [two_methods(true).file(), two_methods(true).bundled()] {
        // A flatbuffer may end in padding.
        let end = file.iter().rposition(|&byte| byte != 0).unwrap();
        for length in 8..=end {
            let error = Program::parse(&file[..length]).unwrap_err();
            assert!(error.to_string().contains("damaged"), "{length}: {error}");
        }
    }
}

#[test]
fn segments_need_their_header_and_buffers_a_size() {
    let mut headless = two_methods(true).file();
    headless[8] = 0;
    let mut negative = two_methods(false);
    negative.methods[0].buffers[1] = -1;
    for (file, expected) in [
        (headless, "segments start"),
        (negative.file(), "planned buffers"),
    ] {
        let message = Program::parse(&file).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_delegates_of_all_methods_count_towards_the_limit() {
    let mut pte = Pte::forward(vec![other("Any", b""); 5000]);
    pte.methods.push(pte.methods[0].clone());
    assert!(Program::parse(&pte.file()).is_ok());
    pte.methods[1].delegates.push(other("Any", b""));
    let error = Program::parse(&pte.file()).unwrap_err();
    assert!(matches!(
        error.kind(),
        ErrorKind::TooMany {
            what: "delegates",
            ..
        }
    ));
}

/// What `check` makes of the stream of these blocks, in a program that has data named `key`.
fn with_stream<T>(
    delegate: PteDelegate,
    check: impl FnOnce(VelaStream) -> T,
) -> Result<T, StreamError> {
    let mut pte = Pte::forward([delegate]);
    pte.named_data.push(("key", b"named".into()));
    let file = pte.file();
    let program = Program::parse(&file).unwrap();
    program
        .vela_stream(&program.methods[0].delegates[0])
        .map(check)
}

const COMMANDS: (&str, &[u8]) = ("cmd_data", b"seventeen letters");
const CONSTANTS: (&str, &[u8]) = ("weight_data", b"w");
const SCRATCH: (&str, &[u8]) = ("scratch_size", &[0, 1, 0, 0]);

#[test]
fn streams_of_each_age_are_read() {
    let read = |blocks: &[(&str, &[u8])]| {
        with_stream(PteDelegate::of_blocks(blocks), |it| {
            assert_eq!(it.commands, COMMANDS.1);
            (
                it.constants.len(),
                it.scratch_bytes,
                it.scratch_is_in_file,
                it.state_bytes,
            )
        })
    };
    assert_eq!(
        read(&[COMMANDS, CONSTANTS, SCRATCH]),
        Ok((1, 256, false, 0))
    );
    let zeros = ("scratch_data", &[0; 100][..]);
    assert_eq!(read(&[COMMANDS, CONSTANTS, zeros]), Ok((1, 100, true, 0)));
    let state = ("persistent_size", &[48, 0, 0, 0][..]);
    let named = ("@weight_data", &b"key"[..]);
    assert_eq!(
        read(&[COMMANDS, named, SCRATCH, state]),
        Ok((5, 256, false, 48))
    );
    let elsewhere = ("@weight_data", &b"other"[..]);
    assert_eq!(
        read(&[COMMANDS, elsewhere, SCRATCH]),
        Err(StreamError::External)
    );
}

#[test]
fn a_stream_that_lacks_anything_is_refused() {
    let whole = PteDelegate::of_blocks(&[COMMANDS, CONSTANTS, SCRATCH]);
    let cut = (0..whole.data.len()).map(|length| other("EthosUBackend", &whole.data[..length]));
    let lacking = [
        &[CONSTANTS, SCRATCH][..],
        &[COMMANDS, SCRATCH],
        &[COMMANDS, CONSTANTS],
        &[COMMANDS, CONSTANTS, ("scratch_size", &[1])],
    ];
    for delegate in cut.chain(lacking.map(PteDelegate::of_blocks)) {
        let result = with_stream(delegate, |_| ());
        assert!(matches!(result, Err(StreamError::Damaged(_))), "{result:?}");
    }
}

#[test]
fn the_old_backend_is_for_an_ethos_u_only_with_velas_output() {
    let stream = PteDelegate::of_blocks(&[]).data;
    let delegates = [
        other("ArmBackend", &stream),
        other("ArmBackend", b"TOSA"),
        other("VgfBackend", &stream),
    ];
    let file = Pte::forward(delegates).file();
    let program = Program::parse(&file).unwrap();
    let found = program.methods[0]
        .delegates
        .iter()
        .map(|it| it.is_ethos_u());
    assert!(found.eq([true, false, false]));
}
