//! From a row to a layer and its setup.

use conv_cost::ethos_u::{EthosU, ListedLayer, Weights};
use conv_cost::nn_graph::Element;
use npu_config::{ConfigFile, Options, Profile, Setup};

use crate::estimates::is_result;
use crate::row::{Column, Row};
use crate::table::ACCELERATOR;
use crate::{Error, ErrorKind, Table};

/// TensorFlow Lite's fused activations, after the word for none.
const ACTIVATIONS: [&str; 6] = ["NONE", "RELU", "RELU_N1_TO_1", "RELU6", "TANH", "SIGN_BIT"];

const ELEMENTS: [Element; 8] = [
    Element::Int8,
    Element::UInt8,
    Element::Int16,
    Element::Int32,
    Element::Int64,
    Element::Bool,
    Element::Float16,
    Element::Float32,
];

/// A row, read.
pub(super) struct Listed {
    pub(super) row: Row,
    pub(super) index: Option<u32>,
    pub(super) is_last: Option<bool>,
    pub(super) layer: ListedLayer,
}

pub(super) struct Columns {
    model: Column,
    setup: [Column; 5],
    index: Column,
    is_last: Column,
    op: Column,
    shapes: [Column; 6],
    window: [Column; 6],
    padding: Column,
    activation: Column,
    weights: [Column; 2],
    groups: Column,
    element: Column,
}

impl Columns {
    pub(super) fn find(table: &Table<'_>) -> Result<Self, Error> {
        let optional = |name| table.optional(name);
        Ok(Self {
            model: optional("model")?,
            setup: each(
                [
                    ACCELERATOR,
                    "system_config",
                    "memory_mode",
                    "optimise",
                    "arena",
                ],
                optional,
            )?,
            index: optional("layer")?,
            is_last: optional("is_last")?,
            op: table.column("op")?,
            shapes: each(
                ["ifm_h", "ifm_w", "ifm_c", "ofm_h", "ofm_w", "ofm_c"],
                |name| table.column(name),
            )?,
            window: each(
                ["k_h", "k_w", "stride_h", "stride_w", "dil_h", "dil_w"],
                optional,
            )?,
            groups: optional("groups")?,
            element: optional("dtype")?,
            padding: optional("padding")?,
            activation: optional("act")?,
            weights: each(["weight_entropy_bits", "weight_zero_frac"], optional)?,
        })
    }

    /// The absent columns whose defaults shape an estimate, if `table` has a column that is not
    /// read, and so may be one of them under another name.
    pub(super) fn perhaps_misnamed(&self, table: &Table<'_>) -> Vec<&'static str> {
        let costly = [
            &self.setup[..],
            &self.window,
            &[self.padding, self.activation, self.groups, self.element],
            &self.weights,
        ]
        .concat();
        let others = [self.model, self.index, self.is_last, self.op];
        let all = costly.iter().chain(&others).chain(&self.shapes);
        let read = all.filter(|column| column.index.is_some()).count();
        let names = table.header.names.iter();
        let given = names.filter(|name| !is_result(name)).count();
        let absent = costly
            .iter()
            .filter(|it| it.index.is_none() && given > read);
        absent.map(|column| column.name).collect()
    }

    pub(super) fn read(&self, row: Row) -> Result<Listed, Error> {
        let (index, is_last) = (row.whole(self.index)?, row.flag(self.is_last)?);
        let mut layer = self.layer(&row)?;
        layer.is_first = index == Some(0);
        layer.is_last = is_last == Some(true);
        Ok(Listed {
            row,
            index,
            is_last,
            layer,
        })
    }

    /// The cells that name the setup.
    pub(super) fn setup<'a>(&self, row: &'a Row) -> [&'a str; 5] {
        self.setup.map(|column| row.text(column))
    }

    /// Whether two rows name one model and one setup.
    pub(super) fn are_alike(&self, one: &Row, other: &Row) -> bool {
        one.text(self.model)
            .eq_ignore_ascii_case(other.text(self.model))
            && self.setup(one) == self.setup(other)
    }

    fn layer(&self, row: &Row) -> Result<ListedLayer, Error> {
        let op = row.text(self.op).to_ascii_uppercase();
        let [in_h, in_w, in_c, out_h, out_w, out_c] =
            each(self.shapes, |column| row.required(column))?;
        let mut layer = ListedLayer::new(op, [in_h, in_w, in_c], [out_h, out_w, out_c]);

        let [k_h, k_w, steps @ ..] = self.window;
        if layer.op.ends_with("_2D") {
            layer.kernel = [row.required(k_h)?, row.required(k_w)?];
        } else {
            layer.kernel = each([k_h, k_w], |column| Ok(row.whole(column)?.unwrap_or(1)))?;
        }
        let [stride_h, stride_w, dil_h, dil_w] =
            each(steps, |column| Ok(row.whole(column)?.unwrap_or(1)))?;
        (layer.stride, layer.dilation) = ([stride_h, stride_w], [dil_h, dil_w]);
        let padded = row.parse(self.padding, "SAME or VALID", |text| {
            ["VALID", "SAME"]
                .iter()
                .position(|word| word.eq_ignore_ascii_case(text))
        })?;
        layer.padded = padded == Some(1);
        let expected = "NONE or a fused activation, such as RELU6";
        let activation = row.parse(self.activation, expected, |text| {
            (ACTIVATIONS.iter()).position(|word| word.eq_ignore_ascii_case(text))
        })?;
        layer.activated = activation.is_some_and(|index| index > 0);

        layer.groups = row.whole(self.groups)?.unwrap_or(1);
        let element = row.parse(
            self.element,
            "a type such as int8, uint8 or int16",
            |text| (ELEMENTS.into_iter()).find(|element| element.name().eq_ignore_ascii_case(text)),
        )?;
        layer.element = element.unwrap_or(Element::Int8);

        let [entropy, zeros] = each(self.weights, |column| row.real(column))?;
        let weights = Weights::new(
            entropy.unwrap_or(Weights::TYPICAL_ENTROPY_BITS),
            zeros.unwrap_or(Weights::TYPICAL_ZERO_SHARE),
        );
        layer.weights = weights.map_err(|error| ErrorKind::Layer(error).on(row.line))?;
        Ok(layer)
    }

    pub(super) fn npu(&self, row: &Row, files: &[ConfigFile]) -> Result<EthosU, Error> {
        let [accelerator, system_config, memory_mode, optimise, arena] = self.setup;
        let name = |column| Some(row.text(column).to_owned()).filter(|name| !name.is_empty());
        let mut options = Options::default();
        options.config = files.to_vec();
        options.accelerator = Some(row.text(accelerator).into());
        options.system_config = name(system_config);
        options.memory_mode = name(memory_mode);
        options.optimise = row.parse(optimise, "Performance or Size", |text| text.parse().ok())?;
        options.arena_cache_size = row.size(arena)?.map(i128::from);
        let setup = Setup::new(Profile::Vela, &options);
        let setup = setup.map_err(|error| ErrorKind::Setup(error).on(row.line))?;
        Ok(EthosU::as_given(&setup))
    }
}

fn each<T, U: Copy + Default, const N: usize>(
    items: [T; N],
    read: impl Fn(T) -> Result<U, Error>,
) -> Result<[U; N], Error> {
    let mut values = [U::default(); N];
    for (value, item) in values.iter_mut().zip(items) {
        *value = read(item)?;
    }
    Ok(values)
}
