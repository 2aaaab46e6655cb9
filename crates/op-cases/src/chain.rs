//! What a case calls: one operator, or a short chain of them.

use std::collections::HashMap;

use crate::literal::Parser;
use crate::problem::Flaw;
use crate::{CellError, Literal, Reason, api};

const MAX_STEPS: usize = 32;

/// What a case calls.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(untagged))]
#[non_exhaustive]
pub enum Call {
    /// One operator, to whose signature the slots and attributes are bound.
    Operator(String),
    /// Several, with their arguments written out. The last gives the result.
    Chain(Vec<Step>),
}

/// One call in a chain.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Step {
    /// The operator.
    pub api: String,
    /// Its arguments, each with its keyword if it has one.
    pub arguments: Vec<(Option<String>, Operand)>,
}

/// An argument in a chain.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Operand {
    /// The slot with this index.
    Slot(usize),
    /// The result of the step with this index, or one item of it.
    Step(usize, Option<usize>),
    /// A list.
    List(Vec<Operand>),
    /// A constant.
    Constant(Literal),
}

impl Call {
    /// The operators that it calls.
    pub fn apis(&self) -> Vec<&str> {
        match self {
            Self::Operator(api) => vec![api],
            Self::Chain(steps) => steps.iter().map(|step| step.api.as_str()).collect(),
        }
    }

    /// Whether it can write to `slot` as to an `out=`, which a chain must pass by keyword.
    pub(crate) fn can_write(&self, slot: usize) -> bool {
        let Self::Chain(steps) = self else {
            return true;
        };
        let mut arguments = steps.iter().flat_map(|step| &step.arguments);
        arguments.any(|(keyword, operand)| keyword.is_some() && operand.holds(slot))
    }

    /// Reads a name, or calls such as `y = torch.neg(x0); torch.cat([y, y], dim=0)`.
    /// `.backward` may follow.
    pub(crate) fn read(parser: &mut Parser, slots: usize) -> Result<Self, Flaw> {
        parser.drop_ending(".backward");
        if !parser.rest().contains('(') {
            return api::check(parser.rest()).map(Self::Operator);
        }
        let mut chain = Chain {
            slots,
            names: HashMap::new(),
            steps: Vec::new(),
        };
        let read = chain.statements(parser);
        read.map_err(|error| Flaw(Reason::Api, error.message))?;
        Ok(Self::Chain(chain.steps))
    }
}

impl Operand {
    fn holds(&self, slot: usize) -> bool {
        match self {
            Self::List(items) => items.iter().any(|item| item.holds(slot)),
            other => *other == Self::Slot(slot),
        }
    }
}

struct Chain {
    slots: usize,
    names: HashMap<String, Operand>,
    steps: Vec<Step>,
}

impl Chain {
    fn statements(&mut self, parser: &mut Parser) -> Result<(), CellError> {
        while !parser.rest().is_empty() {
            let target = keyword(parser);
            let api = parser.name().ok_or_else(|| parser.expected("a call"))?;
            let result = self.call(api, parser)?;
            if target.is_none() && matches!(result, Operand::Step(_, Some(_))) {
                return Err(parser.error("expected a whole call, found one item of it".into()));
            }
            self.names.extend(target.map(|name| (name, result)));
            if !parser.eat(";") && !parser.rest().is_empty() {
                return Err(parser.expected("`;` or the end of the cell"));
            }
        }
        Ok(())
    }

    fn call(&mut self, api: &str, parser: &mut Parser) -> Result<Operand, CellError> {
        let api = api::check(api).map_err(|flaw| parser.error(flaw.1))?;
        if !parser.eat("(") {
            return Err(parser.expected("`(`"));
        }
        let arguments = parser.list(")", |parser| Ok((keyword(parser), self.operand(parser)?)))?;
        if self.steps.len() == MAX_STEPS {
            return Err(parser.error(format!("expected at most {MAX_STEPS} calls, found more")));
        }
        self.steps.push(Step { api, arguments });
        Ok(Operand::Step(self.steps.len() - 1, item(parser)?))
    }

    /// An earlier result, or else a slot.
    fn named(&self, name: &str) -> Option<Operand> {
        self.names.get(name).cloned().or_else(|| {
            let slot = name.strip_prefix('x')?.parse().ok()?;
            (slot < self.slots && name == format!("x{slot}")).then_some(Operand::Slot(slot))
        })
    }

    fn operand(&mut self, parser: &mut Parser) -> Result<Operand, CellError> {
        if parser.eat("[") {
            return parser
                .list("]", |parser| self.operand(parser))
                .map(Operand::List);
        }
        let start = *parser;
        let name = parser.name().unwrap_or_default();
        match self.named(name) {
            Some(Operand::Step(step, None)) => Ok(Operand::Step(step, item(parser)?)),
            Some(operand) => Ok(operand),
            None if name.contains('.') => self.call(name, parser),
            None => {
                *parser = start;
                let expected = "a slot such as x0, an earlier result, a call or a literal";
                let constant = parser.expression().map_err(|_| start.expected(expected));
                constant.map(Operand::Constant)
            }
        }
    }
}

/// Takes `name =` if it comes next.
fn keyword(parser: &mut Parser) -> Option<String> {
    let mut ahead = *parser;
    let name = ahead
        .name()
        .filter(|name| api::is_identifier(name) && ahead.eat("="))?;
    *parser = ahead;
    Some(name.to_owned())
}

/// Takes `[index]` if it comes next.
fn item(parser: &mut Parser) -> Result<Option<usize>, CellError> {
    if !parser.eat("[") {
        return Ok(None);
    }
    let start = *parser;
    let index = parser.expression()?.integer();
    match index.and_then(|index| index.try_into().ok()) {
        Some(index) if parser.eat("]") => Ok(Some(index)),
        _ => Err(start.expected("an index of at least 0, and `]`")),
    }
}
