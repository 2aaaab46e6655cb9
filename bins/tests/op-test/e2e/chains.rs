//! Chains and modules, as PyTorch runs them.

use std::fs;

use super::{Suite, case, verdicts};

/// Each cell is also Python, once `F`, `nn` and `math` are imported.
const CHAINS: [&str; 15] = [
    "x0 * 1.0 - 2 / (x1.abs() + 1) ** -0.5",
    "(-2) ** x0.round() + -2 ** x1",
    "((x0 > 0) & ~(x1 <= 0.5) ^ (x0 != x1)).double() @ x1.T",
    "y = x0.clone(); z = y; z += x1; z[1:, ::2] *= 3; y",
    "y = x0 * 1; y[y < 0] = 0; y[..., -1] = x1[:, 0]; y[None, 1:3]",
    "x0.view(*x0.shape[:-1], 2, -1).transpose(-1, -2) / math.sqrt(x0.size(-1))",
    "a, b = x0.chunk(2, dim=1); first, *rest = x1.unbind(); F.silu(a) * b, rest[-1] - first",
    "rows, _ = x0.shape; torch.arange(rows, dtype=torch.int32) * len(x1)",
    "top = x0.max(dim=1); top.values, top.indices, torch.sort(x1)[1]",
    "x0.masked_fill(x1 > 0, torch.finfo(x0.dtype).min).softmax(-1)",
    "torch.cat([x0] * 2 + [x1], dim=1)[:, [0, 9, 17]] % 0.75",
    "x0.long().to(torch.int8) << 2, x1.contiguous(memory_format=torch.contiguous_format) * torch.pi",
    "x0[torch.tensor([3, 0])] + x1.new_ones(x1.shape[1:]) * float('1e-2')",
    "torch.einsum('ij,kj->ik', x0, x1).type(torch.float64)[0,]",
    "nn.Sequential(nn.ReLU(), nn.Softmax(dim=0))(x0 + x1)",
];

#[test]
#[ignore = "needs PyTorch 2.13.0"]
fn a_chain_computes_what_python_makes_of_its_text() {
    let rows = CHAINS.map(|chain| format!("{chain}|{chain}|((4, 8), (4, 8))|'fp64'"));
    let suite = Suite::new(&Vec::from_iter(rows.iter().map(String::as_str)));
    let plugin = format!(
        "import math, torch, torch.nn as nn, torch.nn.functional as F
def by_python(text):
    def golden(x0, x1):
        *statements, result = text.split('; ')
        names = dict(globals(), x0=x0, x1=x1)
        exec('; '.join(statements), names)
        return eval(result, names)
    return golden
GOLDEN = {{text: by_python(text) for text in {CHAINS:?}}}"
    );
    fs::write(suite.path("python.py"), plugin).unwrap();
    let run = suite.e2e("--plugin python.py -c --compile-backend eager --fullgraph 1");
    // PyTorch 2.13 drops the brackets of `(-2) ** x` when it writes a graph as Python.
    let compiled = |chain: &str| {
        if chain.starts_with("(-2)") {
            "MISMATCH"
        } else {
            "PASS"
        }
    };
    let mut expected = CHAINS.map(|chain| format!("{chain} PASS {}", compiled(chain)));
    expected.sort();
    assert_eq!(verdicts(&run), expected);
}

#[test]
#[ignore = "needs PyTorch"]
fn every_leg_and_the_golden_share_a_module_s_parameters() {
    let suite = Suite::new(&[
        "attention|nn.MultiheadAttention|((3, 2, 8),) * 3|'fp32'|{'embed_dim': 8, 'num_heads': 2, 'need_weights': False}",
        "batch|torch.nn.BatchNorm1d.backward|(6, 4)|'fp32'|{'num_features': 4}",
        "frozen|torch.nn.BatchNorm1d|(6, 4)|'fp16'|{'num_features': 4, 'training': False}",
        "lookup|nn.Linear(8, 3)(nn.Embedding(5, 8)(x0))|(7,)|'int64'||(0, 4)",
        "tied|m = nn.Linear(8, 8); nn.Sequential(m, nn.GELU(), m).eval()(x0) @ m.weight|(5, 8)|'bf16'",
    ]);
    let run = suite.e2e("-c -d --compile-backend aot_eager --fullgraph 1 --seed 1");
    let expected = ["attention", "batch", "frozen", "lookup", "tied"];
    assert_eq!(
        verdicts(&run),
        expected.map(|it| format!("{it} PASS PASS PASS"))
    );
    // The output, and the gradients of the input, the weight and the bias come first.
    let outputs = &case(&run, "batch")["legs"][1]["outputs"];
    let shapes = Vec::from_iter((0..4).map(|index| outputs[index]["shape"].to_string()));
    assert_eq!(shapes, ["[6,4]", "[6,4]", "[4]", "[4]"]);
    let further = &case(&run, "tied")["legs"][2]["further_shapes"][0];
    assert_eq!(further.to_string(), "[[8,8],[8,8],[8]]");
}

#[test]
#[ignore = "needs PyTorch"]
fn parameters_are_drawn_so_a_lost_one_shows() {
    let suite = Suite::of_text(
        "testcase_name|api_name|tensor_view_shapes|tensor_dtypes|attributes|golden_api
         lost|nn.LayerNorm|(4, 8)|'fp32'|{'normalized_shape': 8}|F.layer_norm(x0, (8,))
         same|nn.Linear(8, 3)(x0)|(4, 8)|'fp32'||m = nn.Linear(8, 3); x0 @ m.weight.T + m.bias",
    );
    let run = suite.e2e("--seed 1");
    assert_eq!(verdicts(&run), ["lost MISMATCH", "same PASS"]);
}

#[test]
#[ignore = "needs PyTorch"]
fn only_operators_and_layers_can_be_called() {
    let refused = [
        ("x0.numpy().tofile('made')", "API_PARSE_FAIL"),
        ("x0.storage().from_file('made', True, 1)", "API_PARSE_FAIL"),
        ("x0.untyped_storage()", "API_PARSE_FAIL"),
        ("x0.apply_(x0.max)", "API_PARSE_FAIL"),
        ("x0.register_hook(x0.max)", "API_PARSE_FAIL"),
        ("x0.share_memory_()", "API_PARSE_FAIL"),
        ("x0.device.type.format(x0)", "API_PARSE_FAIL"),
        ("torch.set_default_dtype(torch.half)", "API_PARSE_FAIL"),
        ("nn.DataParallel(nn.ReLU())(x0)", "API_PARSE_FAIL"),
        ("x0.backward(x0); x0", "API_PARSE_FAIL"),
        ("nn.Parameter", "API_PARSE_FAIL"),
        ("x0 * nn.ReLU().training", "API_PARSE_FAIL"),
        ("nn.Linear(2)(x0)", "CELL_INVALID"),
        ("nn.LazyLinear(2)(x0)", "UNSUPPORTED"),
        ("nn.GRU(2, 2, 10**9)(x0)", "TENSOR_TOO_LARGE"),
        ("nn.Linear(2, 10**10, device='cpu')(x0)", "TENSOR_TOO_LARGE"),
    ];
    let rows = refused.map(|(api, _)| format!("{api}|{api}|(2,)|'fp32'"));
    let suite = Suite::new(&Vec::from_iter(rows.iter().map(String::as_str)));
    let mut expected = refused.map(|(api, reason)| format!("{api} {reason}"));
    expected.sort();
    assert_eq!(verdicts(&suite.e2e("").exited_with(1)), expected);
    assert!(!suite.path("made").exists());
}
