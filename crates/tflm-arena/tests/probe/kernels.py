"""For each of TFLite Micro's kernels, functions that add one use of it to a model.

Each takes the model and a size `n`, which is a multiple of 4.
"""

CASES = {}
NUMBERS = ("i8", "i16", "f32")
SUMS = {"i8": "i32", "i16": "i64", "f32": "f32"}
WINDOW = {"strideW": 1, "strideH": 1}


def case(names, kinds=("i8",)):
    def register(add):
        for name in names.split():
            for kind in kinds:
                key = f"{name}-{kind}-{add.__name__}"
                CASES[key] = lambda m, n, name=name, kind=kind: add(m, n, name, kind)
        return add

    return register


@case("ABS RSQRT RELU RELU6 TANH LEAKY_RELU RESHAPE SQUEEZE", NUMBERS)
@case("L2_NORMALIZATION ELU", ["i8", "f32"])
@case("HARD_SWISH ZEROS_LIKE CAST QUANTIZE CIRCULAR_BUFFER")
@case("CEIL COS EXP FLOOR LOG NEG ROUND SIN SQRT SQUARE", ["f32"])
@case("LOGICAL_NOT", ["bool"])
def unary(m, n, name, kind):
    scale = 2**-12 if kind == "i16" else 2**-7
    given = [1, 1, 1, n] if name == "CIRCULAR_BUFFER" else [2, 3, 5, n]
    shape = [1, 5, 1, n] if name == "CIRCULAR_BUFFER" else given
    options = {"SQUEEZE": "Squeeze", "LEAKY_RELU": "LeakyRelu"}.get(name)
    out = m.output(shape, kind, scale=2**-15 if kind == "i16" else scale)
    m.operator(name, [m.input(given, kind, scale=scale)], [out], options)


@case("SOFTMAX LOGISTIC", NUMBERS)
@case("LOG_SOFTMAX", ["i8", "f32"])
def probability(m, n, name, kind):
    scale, zero = (2**-15, 0) if kind == "i16" else (2**-8, -128)
    if name == "LOG_SOFTMAX":
        scale, zero = 2**-4, 127
    out = m.output([3, n], kind, scale=scale, zero=zero)
    options = {"options": "Softmax", "beta": 1.0} if name == "SOFTMAX" else {}
    m.operator(name, [m.input([3, n], kind, scale=2**-6)], [out], **options)


@case("ADD SUB MUL MAXIMUM MINIMUM SQUARED_DIFFERENCE DIV", NUMBERS)
@case("ADD_N PRELU", ["i8", "f32"])
@case("FLOOR_DIV FLOOR_MOD", ["f32"])
@case("LOGICAL_AND LOGICAL_OR", ["bool"])
def binary(m, n, name, kind):
    inputs = [m.input([3, n], kind) for _ in range(n // 4 + 1 if name == "ADD_N" else 2)]
    m.operator(name, inputs, [m.output([3, n], kind)])


@case("EQUAL NOT_EQUAL LESS LESS_EQUAL GREATER GREATER_EQUAL")
def comparison(m, n, name, kind):
    m.operator(name, [m.input([n]), m.input([n])], [m.output([n], "bool")])


def weighted(m, kind, given, shape, axis=0):
    """Weights and a bias. `kind` may add weights of 4 bits, a bias of 16, or a single scale."""
    kind, _, how = kind.partition("_")
    channels = 1 if "one" in how else shape[axis]
    narrow = "f32" if kind == "f32" else "i4" if "w4" in how else "i8"
    weights = m.constant(shape, narrow, channels=channels, axis=axis)
    sums = "i16" if how == "b16" else SUMS[kind]
    bias = m.constant([shape[axis]], sums, scale=2**-14, channels=channels)
    return kind, [m.input(given, kind), weights, bias]


WEIGHTED = (*NUMBERS, "i8_one", "i8_one_w4")


@case("CONV_2D", WEIGHTED)
def convolution(m, n, name, kind):
    kind, inputs = weighted(m, kind, [1, 3, 5, 7], [n, 3, 3, 7])
    m.operator(name, inputs, [m.output([1, 3, 5, n], kind)], "Conv2D", **WINDOW)


@case("DEPTHWISE_CONV_2D", WEIGHTED)
def depthwise(m, n, name, kind):
    kind, inputs = weighted(m, kind, [1, 3, 5, n], [1, 3, 3, n], axis=3)
    out = m.output([1, 3, 5, n], kind)
    m.operator(name, inputs, [out], "DepthwiseConv2D", depthMultiplier=1, **WINDOW)


@case("TRANSPOSE_CONV", [*NUMBERS, "i8_one", "i16_b16"])
def transposed(m, n, name, kind):
    kind, (given, weights, bias) = weighted(m, kind, [1, 3, 5, 7], [n, 3, 3, 7])
    inputs = [m.ints([1, 3, 5, n]), weights, given, bias]
    m.operator(name, inputs, [m.output([1, 3, 5, n], kind)], "TransposeConv", **WINDOW)


@case("FULLY_CONNECTED", WEIGHTED)
def dense(m, n, name, kind):
    kind, inputs = weighted(m, kind, [3, 7], [n, 7])
    m.operator(name, inputs, [m.output([3, n], kind)], "FullyConnected")


@case("BATCH_MATMUL", [*NUMBERS, "i8_x", "i8_y", "i8_xy", "i8_constant"])
def product(m, n, name, kind):
    kind, _, how = kind.partition("_")
    x, y = "x" in how, "y" in how
    left = m.input([2, 7, 3] if x else [2, 3, 7], kind)
    right = (m.constant if how == "constant" else m.input)([2, n, 7] if y else [2, 7, n], kind)
    m.operator(name, [left, right], [m.output([2, 3, n], kind)], "BatchMatMul", adjX=x, adjY=y)


@case("AVERAGE_POOL_2D MAX_POOL_2D", NUMBERS)
@case("L2_POOL_2D", ["f32"])
def pool(m, n, name, kind):
    given, out = m.input([1, 3, 5, n], kind), m.output([1, 3, 5, n], kind)
    m.operator(name, [given], [out], "Pool2D", filterWidth=2, filterHeight=2, **WINDOW)


@case("MEAN SUM", NUMBERS)
@case("REDUCE_MAX REDUCE_MIN", ["i8", "f32"])
@case("REDUCE_ALL", ["bool"])
def reduction(m, n, name, kind):
    inputs = [m.input([1, 1, 3, 5, n], kind), m.ints([2, 3])]
    m.operator(name, inputs, [m.output([1, 1, n], kind)], "Reducer")


@case("SVDF", ["i8", "i16", "f32"])
def svdf(m, n, name, kind):
    narrow, sums = ("f32", "f32") if kind == "f32" else ("i8", "i32")
    inputs = [m.input([3, 7], narrow), m.constant([2 * n, 7], narrow), m.constant([2 * n, 5], kind)]
    inputs += [m.constant([n], sums, scale=2**-14), m.tensor([3, 10 * n], kind, variable=True)]
    m.operator(name, inputs, [m.output([3, n], narrow)], "SVDF", rank=2)


@case("UNIDIRECTIONAL_SEQUENCE_LSTM", NUMBERS)
def lstm(m, n, name, kind):
    narrow, cell = ("f32", "f32") if kind == "f32" else ("i8", "i16")
    inputs = [m.input([2, 3, 7], kind)]
    inputs += [m.constant([n, depth], narrow) for depth in [7] * 4 + [n] * 4] + [-1] * 3
    inputs += [m.constant([n], SUMS[kind], scale=2**-14) for _ in range(4)] + [-1] * 2
    inputs += [m.tensor([2, n], it, variable=True) for it in (kind, cell)] + [-1] * 4
    out = m.output([2, 3, n], kind)
    m.operator(name, inputs, [out], "UnidirectionalSequenceLSTM", fusedActivationFunction=4)


# The constant inputs after one of [1, 4, 4, n], the output's shape less `n`, and the options.
MOVES = {
    "PAD": ([[[0, 0], [1, 1], [0, 0], [0, 0]]], [1, 6, 4], {}),
    "PADV2": ([[[0, 0], [1, 1], [0, 0], [0, 0]]], [1, 6, 4], {}),
    "MIRROR_PAD": ([[[0, 0], [1, 1], [0, 0], [0, 0]]], [1, 6, 4], {"options": "MirrorPad"}),
    "TRANSPOSE": ([[0, 2, 1, 3]], [1, 4, 4], {}),
    "EXPAND_DIMS": ([[0]], [1, 1, 4, 4], {}),
    "REVERSE_V2": ([[1]], [1, 4, 4], {}),
    "CUMSUM": ([1], [1, 4, 4], {"options": "Cumsum"}),
    "GATHER": ([[0]], [1, 4, 4], {"options": "Gather"}),
    "GATHER_ND": ([[[0]]], [1, 4, 4], {}),
    "SLICE": ([[0] * 4, [1, 2, 4, -1]], [1, 2, 4], {}),
    "STRIDED_SLICE": (
        [[0] * 4] * 2 + [[1] * 4],
        [1, 4, 4],
        {"options": "StridedSlice", "endMask": 15},
    ),
    "SPACE_TO_BATCH_ND": ([[2, 2], [[0, 0], [0, 0]]], [4, 2, 2], {}),
    "BATCH_TO_SPACE_ND": ([[1, 1], [[0, 0], [0, 0]]], [1, 4, 4], {}),
    "RESIZE_BILINEAR": ([[8, 8]], [1, 8, 8], {"options": "ResizeBilinear"}),
    "RESIZE_NEAREST_NEIGHBOR": ([[8, 8]], [1, 8, 8], {"options": "ResizeNearestNeighbor"}),
    "SPACE_TO_DEPTH": ([], [1, 4, 4], {"options": "SpaceToDepth", "blockSize": 1}),
    "DEPTH_TO_SPACE": ([], [1, 4, 4], {"options": "DepthToSpace", "blockSize": 1}),
    "UNPACK": ([], [4, 4], {"options": "Unpack", "num": 1}),
    "SPLIT_V": ([[1], 0], [1, 4, 4], {"options": "SplitV", "numSplits": 1}),
}


@case(" ".join(MOVES), ["i8", "f32"])
def move(m, n, name, kind):
    constants, shape, options = MOVES[name]
    inputs = [m.input([1, 4, 4, n], kind), *map(m.ints, constants)]
    m.operator(name, inputs, [m.output([*shape, n], kind)], **options)


@case("CONCATENATION PACK", NUMBERS)
def join(m, n, name, kind):
    inputs = [m.input([n], kind) for _ in range(9)]
    if name == "PACK":
        m.operator(name, inputs, [m.output([9, n], kind)], "Pack", valuesCount=9)
    else:
        m.operator(name, inputs, [m.output([9 * n], kind)], "Concatenation")


@case("SPLIT ARG_MAX ARG_MIN SHAPE DEQUANTIZE FILL SELECT_V2 BROADCAST_TO BROADCAST_ARGS")
@case("EMBEDDING_LOOKUP DYNAMIC_UPDATE_SLICE")
def other(m, n, name, kind):
    x = m.input([2, n])
    inputs, outputs = {
        "SPLIT": lambda: ([m.ints(0), x], [m.output([1, n]), m.output([1, n])]),
        "ARG_MAX": lambda: ([x, m.ints([0])], [m.output([n], "i32")]),
        "ARG_MIN": lambda: ([x, m.ints([0])], [m.output([n], "i32")]),
        "SHAPE": lambda: ([x], [m.output([2], "i32")]),
        "DEQUANTIZE": lambda: ([x], [m.output([2, n], "f32")]),
        "FILL": lambda: ([m.ints([2, n]), m.input([])], [m.output([2, n])]),
        "SELECT_V2": lambda: ([m.input([2, n], "bool"), x, x], [m.output([2, n])]),
        "BROADCAST_TO": lambda: ([x, m.ints([3, 2, n])], [m.output([3, 2, n])]),
        "BROADCAST_ARGS": lambda: ([m.ints([1, n]), m.ints([2, 1])], [m.output([2], "i32")]),
        "EMBEDDING_LOOKUP": lambda: ([m.input([3], "i32"), x], [m.output([3, n])]),
        "DYNAMIC_UPDATE_SLICE": lambda: ([x, m.input([1, n]), m.ints([0, 0])], [m.output([2, n])]),
    }[name]()
    m.operator(name, inputs, outputs)


@case("TFLite_Detection_PostProcess", ["f32", "regular", "classes", "most"])
def detection(m, n, name, kind):
    boxes, classes, each = n + 1, 91 if kind == "classes" else 3, 100
    most = 300 if kind == "most" else 10
    inputs = [m.input([1, boxes, 4], "f32"), m.input([1, boxes, classes + 1], "f32")]
    inputs.append(m.constant([boxes, 4], "f32"))
    outputs = [m.output(it, "f32") for it in ([1, most, 4], [1, most], [1, most], [1])]
    options = {f"{axis}_scale": 1.0 for axis in "xyhw"}
    options |= {"nms_score_threshold": 0.1, "nms_iou_threshold": 0.5, "num_classes": classes}
    options |= {"max_detections": most, "max_classes_per_detection": 1}
    if kind == "regular":
        options |= {"use_regular_nms": True, "detections_per_class": each}
    m.operator(name, inputs, outputs, **options)


@case("SignalRfft SignalIrfft", ["i16", "i32", "f32"])
def fourier(m, n, name, kind):
    length = 8 * n
    shapes = [[2, length], [2, length + 2]][:: 1 if name == "SignalRfft" else -1]
    code = {"f32": 0, "i32": 2, "i16": 7}[kind]
    given, out = m.input(shapes[0], kind), m.output(shapes[1], kind)
    m.operator(name, [given], [out], T=code, fft_length=length)


@case("SignalDelay SignalFramer SignalStacker SignalWindow SignalFftAutoScale", ["i16"])
@case("SignalOverlapAdd", ["i16", "f32"])
def stream(m, n, name, kind):
    def flag():
        return m.output([], "bool")

    if name == "SignalDelay":
        m.operator(name, [m.input([3, n], kind)], [m.output([3, n], kind)], delay_length=5 * n)
    elif name == "SignalFramer":
        given, out = m.input([3, 4 * n], kind), m.output([3, 2, 5 * n], kind)
        m.operator(name, [given], [out, flag()], frame_size=5 * n, frame_step=2 * n, prefill=False)
    elif name == "SignalStacker":
        options = {"stacker_left_context": 2, "stacker_right_context": 4, "stacker_step": 1}
        given, out = m.input([n], kind), m.output([7 * n], kind)
        m.operator(name, [given], [out, flag()], num_channels=n, **options)
    elif name == "SignalWindow":
        inputs = [m.input([3, n], kind), m.constant([n], kind)]
        m.operator(name, inputs, [m.output([3, n], kind)], shift=12)
    elif name == "SignalFftAutoScale":
        m.operator(name, [m.input([n], kind)], [m.output([n], kind), m.output([], "i32")])
    else:
        given, out = m.input([3, 2, 5 * n], kind), m.output([3, 2 * n], kind)
        m.operator(name, [given], [out], T={"f32": 0, "i16": 7}[kind], frame_step=n)


@case("SignalEnergy SignalFilterBank SignalFilterBankSquareRoot SignalFilterBankLog SignalPCAN")
@case("SignalFilterBankSpectralSubtraction")
def spectrum(m, n, name, kind):
    def wide():
        return m.input([n], "u32")

    def tables(count):
        return [m.constant([n + 1], "i16") for _ in range(count)]

    if name == "SignalEnergy":
        m.operator(
            name, [m.input([2 * n], "i16")], [m.output([n], "u32")], end_index=n, start_index=0
        )
    elif name == "SignalFilterBank":
        m.operator(name, [wide(), *tables(5)], [m.output([n], "u64")], num_channels=n)
    elif name == "SignalFilterBankSquareRoot":
        m.operator(name, [m.input([n], "u64"), m.input([], "i32")], [m.output([n], "u32")])
    elif name == "SignalFilterBankLog":
        m.operator(name, [wide()], [m.output([n], "i16")], input_correction_bits=3, output_scale=64)
    elif name == "SignalPCAN":
        m.operator(name, [wide(), wide(), *tables(1)], [m.output([n], "u32")], snr_shift=6)
    else:
        names = "alternate_one_minus_smoothing alternate_smoothing clamping min_signal_remaining"
        names += " one_minus_smoothing smoothing smoothing_bits spectral_subtraction_bits"
        outputs = [m.output([n], "u32"), m.output([n], "u32")]
        m.operator(name, [wide()], outputs, num_channels=n, **dict.fromkeys(names.split(), 1))


@case("TFLM_DECODE", ["i8_table"])
def decode(m, n, name, kind):
    """Outputs whose values are looked up by indices of 4 bits."""
    inputs, outputs = [], []
    for _ in range(n // 4):
        header = [0, 1, 0, 0, 1, 4, 16] + [0] * 9
        inputs += [m.constant([n], "u8"), m.constant([32], "u8", header + [0] * 16)]
        outputs.append(m.output([2 * n]))
    m.operator(name, inputs, outputs)
