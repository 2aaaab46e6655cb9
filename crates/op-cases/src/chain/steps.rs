//! The steps of a chain while it is read. What can be worked out at once takes no step.

use std::collections::{HashMap, HashSet};
use std::iter::{once, repeat_n};

use super::{Form, Operand, Step, names};
use crate::literal::{Parsed, Parser};
use crate::{Literal, api};

const MAX_CALLS: usize = 32;
/// With indexing, attributes and the like, which are no calls.
const MAX_STEPS: usize = 256;

/// Each sign with the name of its method, from the loosest binding to the tightest.
pub(super) const OPERATORS: [&[(&str, &str)]; 8] = [
    &[
        ("==", "eq"),
        ("!=", "ne"),
        ("<=", "le"),
        (">=", "ge"),
        ("<", "lt"),
        (">", "gt"),
    ],
    &[("|", "or")],
    &[("^", "xor")],
    &[("&", "and")],
    &[("<<", "lshift"), (">>", "rshift")],
    &[("+", "add"), ("-", "sub")],
    &[
        ("*", "mul"),
        ("@", "matmul"),
        ("//", "floordiv"),
        ("/", "truediv"),
        ("%", "mod"),
    ],
    &[("**", "pow")],
];

pub(super) type Arguments = Vec<(Option<String>, Operand)>;

pub(super) struct Steps {
    pub(super) slots: usize,
    pub(super) names: HashMap<String, Operand>,
    pub(super) steps: Vec<Step>,
}

impl Steps {
    pub(super) fn new(slots: usize) -> Self {
        Self {
            slots,
            names: HashMap::new(),
            steps: Vec::new(),
        }
    }

    /// Adds a step whose arguments have no keywords.
    pub(super) fn apply(
        &mut self,
        parser: &Parser,
        (api, form): (&str, Form),
        operands: impl IntoIterator<Item = Operand>,
    ) -> Parsed<Operand> {
        let arguments = operands.into_iter().map(|operand| (None, operand));
        self.push(parser, (api, form), arguments.collect())
    }

    fn push(
        &mut self,
        parser: &Parser,
        (api, form): (&str, Form),
        arguments: Arguments,
    ) -> Parsed<Operand> {
        let step = Step {
            api: api.to_owned(),
            form,
            arguments,
        };
        self.check_modules(&step)
            .map_err(|message| parser.error(message.to_owned()))?;
        self.steps.push(step);
        let calls = self.steps.iter().filter(|step| is_call(step.form)).count();
        for (count, most, what) in [
            (calls, MAX_CALLS, "calls"),
            (self.steps.len(), MAX_STEPS, "steps"),
        ] {
            if count > most {
                return Err(parser.error(format!("expected at most {most} {what}, found more")));
            }
        }
        Ok(Operand::Step(self.steps.len() - 1, None))
    }

    /// Modules are made before the chain runs, and the chain only calls them.
    fn check_modules(&self, step: &Step) -> Result<(), &'static str> {
        let is_module = |leaf| self.is_module(leaf);
        let own = usize::from(matches!(step.form, Form::Forward | Form::Parameter));
        match step.form {
            Form::Module | Form::Setup if !step.leaves().all(is_module) => {
                Err("expected constants as the arguments of a module, found what the inputs decide")
            }
            Form::Setup if self.is_in_use(step) => {
                Err("expected a module to be set up before it is used, found that afterwards")
            }
            Form::Module | Form::Setup => Ok(()),
            _ if step.leaves().skip(own).any(is_module) => {
                Err("expected a module to be called, as in nn.ReLU()(x0), found it as a value")
            }
            _ => Ok(()),
        }
    }

    /// Whether the module that `setup` changes, or one that it holds, has been called.
    fn is_in_use(&self, setup: &Step) -> bool {
        let calls = self.steps.iter().filter(|step| step.form == Form::Forward);
        let called = self.modules_in(calls.map(|step| &step.arguments[0].1));
        !self.modules_in(setup.leaves()).is_disjoint(&called)
    }

    /// The steps that make the modules among `operands`, and those that they hold.
    fn modules_in<'a>(&'a self, operands: impl Iterator<Item = &'a Operand>) -> HashSet<usize> {
        let (mut found, mut waiting) = (HashSet::new(), Vec::from_iter(operands));
        while let Some(operand) = waiting.pop() {
            if let Operand::Step(index, _) = *operand
                && self.is_module(operand)
                && found.insert(index)
            {
                waiting.extend(self.steps[index].leaves());
            }
        }
        found
    }

    pub(super) fn is_module(&self, operand: &Operand) -> bool {
        matches!(*operand, Operand::Step(index, _) if self.steps[index].form == Form::Module)
    }

    /// `left sign right`, or `left sign= right` if it is `in_place`.
    pub(super) fn operate(
        &mut self,
        parser: &mut Parser,
        (left, right): (Operand, Operand),
        (sign, method): (&'static str, &str),
        in_place: bool,
    ) -> Parsed<Operand> {
        let is_arithmetic = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>"].contains(&sign);
        if let (Operand::Constant(a), Operand::Constant(b), true) = (&left, &right, is_arithmetic) {
            return parser
                .apply(a.clone(), sign, b.clone())
                .map(Operand::Constant);
        }
        if let Some(joined) = sequences(parser, &left, sign, &right)? {
            return Ok(joined);
        }
        if [&left, &right].into_iter().any(is_text) {
            return Err(parser.error(format!(
                "expected a tensor or a number at `{sign}`, found text"
            )));
        }
        let (prefix, form) = match in_place {
            true => ("i", Form::Augmented(sign)),
            false => ("", Form::Infix(sign)),
        };
        let api = format!("torch.Tensor.__{prefix}{method}__");
        self.apply(parser, (&api, form), [left, right])
    }

    pub(super) fn index(
        &mut self,
        parser: &mut Parser,
        whole: Operand,
        index: Operand,
    ) -> Parsed<Operand> {
        if let (Some(mut items), Operand::Constant(Literal::Int(at))) = (whole.items(), &index) {
            parser.spend(whole.weight())?;
            let from_start = if *at < 0 {
                at + items.len() as i128
            } else {
                *at
            };
            return match usize::try_from(from_start) {
                Ok(place) if place < items.len() => Ok(items.swap_remove(place)),
                _ => Err(parser.error(format!(
                    "expected an index into {} items, found {at}",
                    items.len()
                ))),
            };
        }
        self.apply(
            parser,
            ("torch.Tensor.__getitem__", Form::Index),
            [whole, index],
        )
    }

    /// A call of the function or the class called `name`.
    pub(super) fn call(
        &mut self,
        parser: &mut Parser,
        name: &str,
        arguments: Arguments,
    ) -> Parsed<Operand> {
        let operands = Vec::from_iter(arguments.iter().map(|(_, operand)| operand.clone()));
        let has_keywords = arguments.iter().any(|(keyword, _)| keyword.is_some());
        if let Some(values) = Operand::constants(&operands).filter(|_| !has_keywords)
            && let Some(value) = parser.convert(name, &values)
        {
            return value.map(Operand::Constant);
        }
        if names::is_among(names::HELPERS, name) {
            return self.push(parser, (name, Form::Helper), arguments);
        }
        api::check(name).map_err(|flaw| parser.error(flaw.1))?;
        let form = match api::is_module(name) {
            true => Form::Module,
            false => Form::Function,
        };
        self.push(parser, (name, form), arguments)
    }

    /// `owner.name`, or `owner.name(arguments)`.
    pub(super) fn member(
        &mut self,
        parser: &Parser,
        owner: Operand,
        name: &str,
        arguments: Option<Arguments>,
    ) -> Parsed<Operand> {
        let refused = |expected| Err(parser.error(format!("expected {expected}, found `.{name}`")));
        if !matches!(owner, Operand::Slot(_) | Operand::Step(..)) {
            return refused("a tensor before the dot");
        }
        let is_module = self.is_module(&owner);
        let form = match (is_module, arguments.is_some()) {
            _ if name.starts_with("__") => return refused("a name without `__` in front"),
            (true, true) if name == "forward" => Form::Forward,
            (true, true) if names::is_among(names::SETUP, name) => Form::Setup,
            (true, true) => return refused("a module's method such as .eval() or .half()"),
            (true, false) => Form::Parameter,
            (false, true) => Form::Method,
            (false, false) if names::is_among(names::ATTRIBUTES, name) => Form::Attribute,
            (false, false) => return refused("a call, or an attribute such as .shape or .T"),
        };
        let api = match form {
            Form::Forward => String::new(),
            _ if is_module => format!("torch.nn.Module.{name}"),
            _ => api::check(&format!("torch.Tensor.{name}")).map_err(|it| parser.error(it.1))?,
        };
        let all = once((None, owner.clone())).chain(arguments.into_iter().flatten());
        let result = self.push(parser, (&api, form), all.collect())?;
        Ok(if form == Form::Setup { owner } else { result })
    }
}

fn is_call(form: Form) -> bool {
    use Form::{Augmented, Forward, Function, Infix, Method, Prefix};
    matches!(
        form,
        Function | Method | Prefix(_) | Infix(_) | Augmented(_) | Forward
    )
}

fn is_text(operand: &Operand) -> bool {
    matches!(operand, Operand::Constant(Literal::Str(_)))
}

/// Such as `[x0] * 2` and `[x0] + [x1]`.
fn sequences(
    parser: &mut Parser,
    left: &Operand,
    sign: &str,
    right: &Operand,
) -> Parsed<Option<Operand>> {
    let (items, model) = match (left, sign, right) {
        (Operand::Constant(Literal::Int(times)), "*", sequence)
        | (sequence, "*", Operand::Constant(Literal::Int(times))) => {
            let Some(items) = sequence.items() else {
                return Ok(None);
            };
            let times = usize::try_from(*times.max(&0)).unwrap_or(usize::MAX);
            parser.spend(sequence.weight().saturating_mul(times))?;
            (repeat_n(items, times).flatten().collect(), sequence)
        }
        (_, "+", _) if left.is_tuple() == right.is_tuple() => {
            let Some((a, b)) = left.items().zip(right.items()) else {
                return Ok(None);
            };
            parser.spend(left.weight() + right.weight())?;
            ([a, b].concat(), left)
        }
        _ => return Ok(None),
    };
    Ok(Some(Operand::sequence(items, model.is_tuple())))
}
