//! ExecuTorch programs, with whatever a test wants in them. The slot numbers are those of its schemas.

use flatbuffers::{
    FlatBufferBuilder, TableFinishedWIPOffset, WIPOffset, field_index_to_field_offset as slot,
};

type Table = WIPOffset<TableFinishedWIPOffset>;

/// A .pte file.
#[derive(Clone, Debug, Default)]
pub struct Pte {
    /// Its entry points.
    pub methods: Vec<PteMethod>,
    /// Whether the delegates' data comes after the flatbuffer.
    pub in_segments: bool,
    /// Keys and their data, which is always in segments.
    pub named_data: Vec<(&'static str, Vec<u8>)>,
}

/// A method with a float input of 1x3x4, an int8 output of 10, and a constant.
#[derive(Clone, Debug, Default)]
pub struct PteMethod {
    /// Its name.
    pub name: &'static str,
    /// The size of each planned buffer. Without any, the input and the output are not planned.
    pub buffers: Vec<i64>,
    /// The operator of each call on the CPU. Its overload is `out`.
    pub kernels: Vec<&'static str>,
    /// Each is called once. Those with the same data share it.
    pub delegates: Vec<PteDelegate>,
    /// Whether the constant is in another file.
    pub has_external_constant: bool,
}

/// A part for a backend.
#[derive(Clone, Debug)]
pub struct PteDelegate {
    /// The backend's name.
    pub backend: &'static str,
    /// What it is given.
    pub data: Vec<u8>,
    /// The compile spec `compile_flags`.
    pub flags: String,
}

impl PteDelegate {
    /// An Ethos-U partition of these blocks, between the first and the last. A name that starts
    /// with `@` is of a block that holds a key.
    pub fn of_blocks(blocks: &[(&str, &[u8])]) -> Self {
        let all = [
            &[("vela_bin_stream", &[][..])],
            blocks,
            &[("vela_end_stream", &[])],
        ]
        .concat();
        let mut data = Vec::new();
        for (name, content) in all {
            let mut header = [0; 32];
            header[20] = name.starts_with('@').into();
            let name = name.trim_start_matches('@');
            header[..name.len()].copy_from_slice(name.as_bytes());
            header[16..20].copy_from_slice(&(content.len() as u32).to_le_bytes());
            data.extend([&header, content].concat());
            data.resize(data.len().next_multiple_of(16), 0);
        }
        let (backend, flags) = ("EthosUBackend", String::new());
        Self {
            backend,
            data,
            flags,
        }
    }

    /// An Ethos-U partition as ExecuTorch 1.6 writes it, but without inputs or outputs.
    pub fn ethos_u(commands: &[u32], constant_bytes: usize, scratch_bytes: u32) -> Self {
        let commands = Vec::from_iter(commands.iter().flat_map(|word| word.to_le_bytes()));
        Self::of_blocks(&[
            ("cmd_data", &commands),
            ("weight_data", &vec![7; constant_bytes]),
            ("scratch_size", &scratch_bytes.to_le_bytes()),
            ("inputs", &[0; 4]),
            ("outputs", &[0; 4]),
        ])
    }

    /// The same, compiled with these sections of Arm's file.
    #[must_use]
    pub fn under(self, system_config: &str, memory_mode: &str) -> Self {
        let flags = format!(
            "--config=Arm/vela.ini --output-format=raw --system-config={system_config} \
             --memory-mode={memory_mode}"
        );
        Self { flags, ..self }
    }
}

impl Pte {
    /// A program whose method `forward` has one planned buffer of 4096 bytes.
    pub fn forward(delegates: impl Into<Vec<PteDelegate>>) -> Self {
        let method = PteMethod {
            name: "forward",
            buffers: vec![4096],
            delegates: delegates.into(),
            ..PteMethod::default()
        };
        Self {
            methods: vec![method],
            ..Self::default()
        }
    }

    /// The bytes of the file.
    pub fn file(&self) -> Vec<u8> {
        let mut writer = Writer {
            out: FlatBufferBuilder::new(),
            in_segments: self.in_segments,
            data: Vec::new(),
        };
        let methods = Vec::from_iter(self.methods.iter().map(|it| writer.method(it)));
        let (inline, mut segments) = match self.in_segments {
            true => (Vec::new(), writer.data.clone()),
            false => (writer.data.clone(), Vec::new()),
        };
        let inline = Vec::from_iter(inline.iter().map(|data| {
            let data = writer.out.create_vector(data);
            writer.table(|out| out.push_slot_always(slot(0), data))
        }));
        let named = Vec::from_iter(self.named_data.iter().map(|(key, data)| {
            let (key, index) = (writer.out.create_string(key), segments.len() as u32);
            segments.push(data);
            writer.table(|out| {
                out.push_slot_always(slot(0), key);
                out.push_slot(slot(1), index, 0);
            })
        }));
        let mut tail = Vec::new();
        let segments = Vec::from_iter(segments.iter().map(|data| {
            tail.resize(tail.len().next_multiple_of(128), 0);
            let offset = tail.len() as u64;
            tail.extend(*data);
            writer.table(|out| {
                out.push_slot(slot(0), offset, 0);
                out.push_slot(slot(1), data.len() as u64, 0);
            })
        }));
        let lists = [(1, methods), (3, inline), (4, segments), (7, named)];
        let lists = lists.map(|(at, list)| (at, writer.out.create_vector(&list)));
        let root = writer.table(|out| {
            (lists.into_iter()).for_each(|(at, list)| out.push_slot_always(slot(at), list));
        });
        writer.out.finish(root, Some("ET12"));
        with_segments(writer.out.finished_data(), &tail)
    }

    /// The bytes of a bundle of it, with no test cases.
    pub fn bundled(&self) -> Vec<u8> {
        let mut out = FlatBufferBuilder::new();
        let program = out.create_vector(&self.file());
        let start = out.start_table();
        out.push_slot_always(slot(2), program);
        let root = out.end_table(start);
        out.finish(root, Some("BP08"));
        out.finished_data().into()
    }
}

/// Puts a header of 32 bytes after the identifier, and the segments at the end.
fn with_segments(flat: &[u8], segments: &[u8]) -> Vec<u8> {
    let (Some((root, rest)), false) = (flat.split_first_chunk(), segments.is_empty()) else {
        return flat.into();
    };
    let size = flat.len() + 32;
    let base = size.next_multiple_of(128);
    let sizes = [size, base, segments.len()].map(|it| (it as u64).to_le_bytes());
    let root = (u32::from_le_bytes(*root) + 32).to_le_bytes();
    let header = [
        &root,
        &rest[..4],
        b"eh00",
        &[32, 0, 0, 0],
        sizes.as_flattened(),
    ];
    [
        &header.concat(),
        &rest[4..],
        &vec![0; base - size],
        segments,
    ]
    .concat()
}

struct Writer<'a> {
    out: FlatBufferBuilder<'static>,
    in_segments: bool,
    /// Of each delegate, once.
    data: Vec<&'a [u8]>,
}

impl<'a> Writer<'a> {
    fn table(&mut self, fill: impl FnOnce(&mut FlatBufferBuilder)) -> Table {
        let start = self.out.start_table();
        fill(&mut self.out);
        self.out.end_table(start)
    }

    /// A table whose only field is a union.
    fn choice(&mut self, kind: u8, value: Table) -> Table {
        self.table(|out| {
            out.push_slot_always(slot(0), kind);
            out.push_slot_always(slot(1), value);
        })
    }

    fn tensor(
        &mut self,
        kind: u8,
        sizes: &[i32],
        more: impl FnOnce(&mut FlatBufferBuilder),
    ) -> Table {
        let sizes = self.out.create_vector(sizes);
        let tensor = self.table(|out| {
            out.push_slot(slot(0), kind, 0);
            out.push_slot_always(slot(2), sizes);
            more(out);
        });
        self.choice(5, tensor)
    }

    fn call(&mut self, kind: u8, index: usize) -> Table {
        let call = self.table(|out| out.push_slot(slot(0), index as i32, 0));
        self.choice(kind, call)
    }

    fn method(&mut self, method: &'a PteMethod) -> Table {
        let place = self.table(|out| out.push_slot_always(slot(0), 1_u32));
        let planned = |out: &mut FlatBufferBuilder| {
            if !method.buffers.is_empty() {
                out.push_slot_always(slot(6), place);
            }
        };
        let extra =
            self.table(|out| out.push_slot(slot(2), u8::from(method.has_external_constant), 0));
        let values = vec![
            self.tensor(6, &[1, 3, 4], planned),
            self.tensor(1, &[10], planned),
            self.tensor(6, &[100], |out| {
                out.push_slot_always(slot(5), 1_u32);
                out.push_slot_always(slot(9), extra);
            }),
        ];
        let (mut names, mut calls) = (Vec::new(), Vec::new());
        for &kernel in &method.kernels {
            calls.push(self.call(1, index_in(&mut names, kernel)));
        }
        calls.extend((0..method.delegates.len()).map(|index| self.call(2, index)));
        let calls = self.out.create_vector(&calls);
        let chain = self.table(|out| out.push_slot_always(slot(2), calls));
        let operators = Vec::from_iter(names.into_iter().map(|name| {
            let [name, overload] = [name, "out"].map(|it| self.out.create_string(it));
            self.table(|out| {
                out.push_slot_always(slot(0), name);
                out.push_slot_always(slot(1), overload);
            })
        }));
        let delegates = Vec::from_iter(method.delegates.iter().map(|it| self.delegate(it)));

        let lists = [
            (2, values),
            (5, vec![chain]),
            (6, operators),
            (7, delegates),
        ];
        let lists = lists.map(|(at, list)| (at, self.out.create_vector(&list)));
        let [inputs, outputs] = [0, 1].map(|index| self.out.create_vector(&[index]));
        let buffers = self
            .out
            .create_vector(&[&[999], &method.buffers[..]].concat());
        let name = self.out.create_string(method.name);
        self.table(|out| {
            out.push_slot_always(slot(0), name);
            out.push_slot_always(slot(3), inputs);
            out.push_slot_always(slot(4), outputs);
            out.push_slot_always(slot(8), buffers);
            (lists.into_iter()).for_each(|(at, list)| out.push_slot_always(slot(at), list));
        })
    }

    fn delegate(&mut self, delegate: &'a PteDelegate) -> Table {
        let (index, location) = (index_in(&mut self.data, &delegate.data), self.in_segments);
        let reference = self.table(|out| {
            out.push_slot(slot(0), u8::from(location), 0);
            out.push_slot(slot(1), index as u32, 0);
        });
        let [backend, key] =
            [delegate.backend, "compile_flags"].map(|it| self.out.create_string(it));
        let flags = self.out.create_vector(delegate.flags.as_bytes());
        let spec = self.table(|out| {
            out.push_slot_always(slot(0), key);
            out.push_slot_always(slot(1), flags);
        });
        let specs = self.out.create_vector(&[spec]);
        self.table(|out| {
            out.push_slot_always(slot(0), backend);
            out.push_slot_always(slot(1), reference);
            out.push_slot_always(slot(2), specs);
        })
    }
}

/// The index of `item` in `list`, which gains it if need be.
fn index_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|it| *it == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
