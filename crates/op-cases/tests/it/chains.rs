use op_cases::{Call, Case, Form, Operand, Problem, Reason, Slot, TensorSpec};
use proptest::prelude::*;
use tensor_compare::DType;

fn slot() -> Slot {
    Slot::Tensor(TensorSpec::new(DType::Float32, vec![2, 3]))
}

fn read(text: &str) -> Result<Case, Problem> {
    Case::new(text, vec![slot(), slot()])
}

fn call(text: &str) -> Call {
    read(text).unwrap().call
}

#[test]
fn signs_bind_as_in_python() {
    for (text, bracketed) in [
        ("x0 + x1 * x0", "x0 + (x1 * x0)"),
        ("x0 - x1 - x0", "(x0 - x1) - x0"),
        ("x0 ** x1 ** x0", "x0 ** (x1 ** x0)"),
        ("-x0 ** -x1", "-(x0 ** (-x1))"),
        ("x0 @ x1.T / 2 // 3", "((x0 @ (x1.T)) / 2) // 3"),
        ("x0 < x1 | x0 ^ x1 & x0", "x0 < (x1 | (x0 ^ (x1 & x0)))"),
        ("x0 << 1 + x1 <= ~x0[0]", "(x0 << (1 + x1)) <= (~(x0[0]))"),
    ] {
        assert_eq!(call(text), call(bracketed), "{text}");
    }
    assert_ne!(call("x0 + x1 * x0"), call("(x0 + x1) * x0"));
}

#[test]
fn a_chain_may_be_spelt_in_many_ways() {
    for (text, plain) in [
        ("F.relu", "torch.nn.functional.relu"),
        ("nn.ReLU()(x0)", "m = torch.nn.ReLU(); m.forward(x0)"),
        (
            "y = x0 + 1  # it's; one\n\nreturn y * y",
            "y = x0 + 1; y * y",
        ),
        ("y = x0 + 1\r\n(y, -y)", "y = x0 + 1; y, -y;"),
        ("torch.cat([x0] * 2 + [x1])", "torch.cat([x0,\n x0, x1,])"),
        ("n, (a, b) = 2, (x1, x0); n *= 3; a * n - b", "x1 * 6 - x0"),
        ("a = b = -x0; a + b", "y = -x0; y + y"),
        ("x0 = x0.abs(); x0.neg()", "x0.abs().neg()"),
        (
            "x0[None, :] * float('inf')",
            "x0[torch.newaxis, None:] * math.inf",
        ),
        ("y = [x0, x1][-1]; y.abs()", "x1.abs()"),
    ] {
        assert_eq!(call(text), call(plain), "{text}");
    }
    let backward = read("(x0 * x1).sum().backward").unwrap();
    assert!(backward.backward && read("(x0 * x1).sum().backward()") == Ok(backward));
    let mixed = call("y = F.gelu(x0 @ x1.T); y[0] += len(y); y.sum()");
    let methods = [
        "T",
        "__matmul__",
        "__getitem__",
        "__iadd__",
        "__setitem__",
        "sum",
    ];
    let mut expected = methods.map(|it| format!("torch.Tensor.{it}")).to_vec();
    expected.insert(2, "torch.nn.functional.gelu".into());
    assert_eq!(mixed.apis(), expected);
}

#[test]
fn an_assignment_to_a_part_gives_the_whole() {
    let Call::Chain(steps) = call("x1[0][1:] = x0[0, 1:]") else {
        panic!("no chain");
    };
    let forms = Vec::from_iter(steps.iter().map(|step| step.form));
    assert_eq!(forms, [Form::Index, Form::Index, Form::Store, Form::Value]);
    assert_eq!(steps[3].arguments, [(None, Operand::Slot(1))]);
}

#[test]
fn a_chain_is_no_way_to_other_code() {
    for text in [
        "__import__('os')",
        "eval('1')",
        "exec('1')",
        "open('f', 'w')",
        "getattr(x0, 'numpy')",
        "type(x0)",
        "import os",
        "x0.__class__",
        "x0.__reduce_ex__(2)",
        "x0.grad_fn",
        "x0.abs.__self__",
        "x0.max(0)[0](x1)",
        "f = x0.max; f()",
        "f = torch.load; f('f')",
        "t = torch; t.load('f')",
        "torch.load('f')",
        "torch.abs(torch.save)",
        "torch.float16.__class__",
        "torch.hub.load('a', 'b')",
        "torch.nn.utils.parametrize(x0)",
        "F.torch.load('f')",
        "math.__loader__(x0)",
        "'{0.grad}'.format(x0)",
        "'%s' % x0",
        "f'{x0}'",
        "(lambda: x0)()",
        "[y for y in x0]",
        "x0 if x1 else x1",
        "(y := x0)",
        "x0.data = x1",
        "torch.abs(**{'input': x0})",
        "nn.ReLU().register_forward_hook(x0)",
        "nn.ReLU().__init__()",
        "max(x0, key=nn.ReLU())",
    ] {
        assert_eq!(read(text).unwrap_err().reason, Reason::Api, "{text}");
    }
}

#[test]
fn a_mistake_is_named() {
    let doubling = format!("a = [x0];{} torch.cat(a)", "a = [a, a];".repeat(30));
    let deepening = format!("a = 1;{} x0 + a", "a = [a];".repeat(10_000));
    for (text, cause) in [
        ("x2 + 1", "one of 2 slots"),
        ("x0", "expected an operation"),
        ("x0 +", "found the end of the cell"),
        ("0 < x0 < 1", "one comparison"),
        ("a, b = x0, x1, x0; a + b", "2 values to unpack, found 3"),
        ("x0.sum(dim=0, True)", "a keyword"),
        ("x0 + 1 = x1", "before `=`"),
        ("nn.Linear(x0.size(1), 2)(x0)", "constants"),
        ("nn.ReLU()", "a module to be called"),
        (
            "m = nn.Dropout(); y = m(x0); m.eval(); m(y)",
            "set up before",
        ),
        ("torch.cat([x0] * 10**12)", "1048576 values"),
        (&doubling, "1048576 values"),
        (&deepening, "32 levels"),
        (&format!("{}x0", "-".repeat(100_000)), "32 levels"),
        (
            &format!("{0}y{1} = -x0", "(".repeat(99), ")".repeat(99)),
            "32 levels",
        ),
        (&format!("x0{}", " + x0".repeat(33)), "32 calls"),
        (&format!("x0{}", ".T".repeat(257)), "256 steps"),
    ] {
        let message = read(text).unwrap_err().message;
        assert!(message.contains(cause), "{text:.60}: {message}");
    }
}

#[test]
fn a_chain_can_lose_each_of_its_operations() {
    let shorter =
        |text| Vec::from_iter(read(text).unwrap().shorter().into_iter().map(|it| it.call));
    let all = shorter("y = x0.abs(); y.relu_(); (y + x1.neg()).sum()");
    for text in [
        "y = x0.abs(); (y + x1.neg()).sum()",
        "x0.relu_(); (x0 + x1.neg()).sum()",
        "y = x0.abs(); y.relu_(); y.sum()",
        "y = x0.abs(); y.relu_(); (y + x1).sum()",
        "y = x0.abs(); y.relu_(); y + x1.neg()",
    ] {
        assert!(all.contains(&call(text)), "{text}");
    }
    assert!(shorter("x0.abs(), x1.neg()").contains(&call("x1.neg()")));
    assert!(shorter("nn.ReLU().eval()(x0).neg()").contains(&call("x0.neg()")));
    assert!(shorter("x0.abs()").is_empty());
}

#[test]
fn a_result_can_become_an_input() {
    let whole = read("(x0 @ x1).cosh()").unwrap();
    let [product] = &whole.intermediates()[..] else {
        panic!("not one result");
    };
    let mut rest = whole.given(product, slot());
    assert_eq!(rest.drop_unused_slots(), [false, false, true]);
    assert_eq!(rest, Case::new("x0.cosh()", vec![slot()]).unwrap());
}

/// Mostly well-formed, so that they get past the first token.
fn chains() -> impl Strategy<Value = String> {
    let of = |words: &'static str| prop::sample::select(Vec::from_iter(words.split(' ')));
    let leaf = of("x0 x1 x0 x1 a b m 2 -1 [] 'é;' nn.ReLU()").prop_map(String::from);
    let forms = of(
        "(A+B) A*B -A A[B] A[:B,] (A,B) [A,*B] A.T A.add_(B) m(A) torch.add(A,out=B) m.eval() \
         nn.Sequential(A) A=B A]( A#B",
    );
    let value = leaf.prop_recursive(3, 12, 2, move |inner| {
        let parts = (forms.clone(), inner.clone(), inner);
        parts.prop_map(|(form, a, b)| form.replace('B', &b).replace('A', &a))
    });
    let statement = (of("a= b= a,b= (a,*b)= a+= a[0]= x0[1:]*= m= a=b=  "), value);
    let statements =
        prop::collection::vec(statement.prop_map(|(to, it)| format!("{to}{it}")), 1..4);
    statements.prop_map(|all| format!("a=-x0;b=x1.abs();m=nn.ReLU();{}", all.join(";")))
}

fn refers_back(case: &Case) -> bool {
    fn check(operand: &Operand, steps: usize, slots: usize) -> bool {
        match operand {
            Operand::Slot(slot) => *slot < slots,
            Operand::Step(step, _) => *step < steps,
            Operand::Starred(inner) => check(inner, steps, slots),
            Operand::List(all) | Operand::Tuple(all) | Operand::Slice(all) => {
                all.iter().all(|it| check(it, steps, slots))
            }
            _ => true,
        }
    }
    let Call::Chain(steps) = &case.call else {
        return true;
    };
    let mut steps = steps.iter().enumerate();
    steps.all(|(index, step)| {
        step.arguments
            .iter()
            .all(|(_, it)| check(it, index, case.slots.len()))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..test_support::seeded() })]

    #[test]
    fn every_step_takes_only_slots_and_earlier_results(text in chains()) {
        if let Ok(case) = read(&text) {
            let results = case.intermediates();
            let parts = results.iter().flat_map(|it| [case.up_to(it), case.given(it, slot())]);
            for mut part in case.shorter().into_iter().chain(parts).chain([case.clone()]) {
                part.drop_unused_slots();
                prop_assert!(refers_back(&part), "{:?}", part.call);
            }
        }
    }
}
