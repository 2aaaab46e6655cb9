//! The grammar of a chain's expressions, which is a part of Python's.

use super::steps::{Arguments, OPERATORS, Steps};
use super::{Form, Operand, names};
use crate::Literal;
use crate::literal::{Parsed, Parser};

const PREFIXES: [(&str, &str); 3] = [("-", "neg"), ("+", "pos"), ("~", "invert")];
/// The level of `**`, which binds tighter than a sign on its left and looser than one on its right.
const POWER: usize = OPERATORS.len() - 1;

impl Steps {
    /// All that is left of the text, in which a tuple needs no brackets.
    pub(super) fn whole(&mut self, parser: &mut Parser) -> Parsed<Operand> {
        let mut items = vec![self.item(parser)?];
        let mut has_comma = false;
        while parser.eat(",") {
            has_comma = true;
            parser.spend(1)?;
            if !parser.rest().is_empty() {
                items.push(self.item(parser)?);
            }
        }
        if !parser.rest().is_empty() {
            return Err(parser.expected("an operator, `;` or the end of the cell"));
        }
        group(parser, items, has_comma)
    }

    fn expression(&mut self, parser: &mut Parser) -> Parsed<Operand> {
        self.binary(parser, 0)
    }

    /// An expression where one may have a `*` in front.
    fn item(&mut self, parser: &mut Parser) -> Parsed<Operand> {
        match parser.eat("*") {
            true => Ok(Operand::Starred(self.expression(parser)?.into())),
            false => self.expression(parser),
        }
    }

    fn binary(&mut self, parser: &mut Parser, level: usize) -> Parsed<Operand> {
        if level == POWER {
            return self.unary(parser);
        }
        let mut left = self.binary(parser, level + 1)?;
        let mut is_first = true;
        while let Some(&operator) = OPERATORS[level].iter().find(|(sign, _)| parser.eat(sign)) {
            if level == 0 && !is_first {
                let message = "expected one comparison, found several: write (a < b) & (b < c)";
                return Err(parser.error(message.into()));
            }
            let right = self.binary(parser, level + 1)?;
            left = self.operate(parser, (left, right), operator, false)?;
            is_first = false;
        }
        Ok(left)
    }

    fn unary(&mut self, parser: &mut Parser) -> Parsed<Operand> {
        if let Some((sign, method)) = PREFIXES.into_iter().find(|(sign, _)| parser.eat(sign)) {
            let api = format!("torch.Tensor.__{method}__");
            return match parser.nested(|parser| self.unary(parser))? {
                Operand::Constant(value) if sign != "~" => {
                    parser.signed(sign, &value).map(Operand::Constant)
                }
                operand => self.apply(parser, (&api, Form::Prefix(sign)), [operand]),
            };
        }
        let base = self.postfix(parser)?;
        if !parser.eat("**") {
            return Ok(base);
        }
        let exponent = parser.nested(|parser| self.unary(parser))?;
        self.operate(parser, (base, exponent), OPERATORS[POWER][0], false)
    }

    fn postfix(&mut self, parser: &mut Parser) -> Parsed<Operand> {
        let mut value = self.atom(parser)?;
        loop {
            value = if parser.eat("[") {
                let index = self.subscript(parser)?;
                self.index(parser, value, index)?
            } else if parser.eat(".") {
                let name = parser.word().ok_or_else(|| parser.expected("a name"))?;
                let arguments = self.arguments(parser)?;
                self.member(parser, value, name, arguments)?
            } else if self.is_module(&value)
                && let Some(arguments) = self.arguments(parser)?
            {
                self.member(parser, value, "forward", Some(arguments))?
            } else {
                return Ok(value);
            };
        }
    }

    /// Takes `(a, b=c)` if it comes next.
    fn arguments(&mut self, parser: &mut Parser) -> Parsed<Option<Arguments>> {
        let mut is_by_name = false;
        let argument = |parser: &mut Parser| {
            let keyword = keyword(parser);
            if is_by_name && keyword.is_none() {
                return Err(parser.expected("a keyword, as the argument before it has one"));
            }
            is_by_name = keyword.is_some();
            match is_by_name {
                true => Ok((keyword, self.expression(parser)?)),
                false => Ok((None, self.item(parser)?)),
            }
        };
        parser
            .eat("(")
            .then(|| parser.list(")", argument))
            .transpose()
    }

    /// What follows a `[`, with the `]`.
    fn subscript(&mut self, parser: &mut Parser) -> Parsed<Operand> {
        let items = parser.list("]", |parser| self.slice(parser))?;
        if items.is_empty() {
            return Err(parser.error("expected an index, found `[]`".into()));
        }
        group(parser, items, parser.closed_after_comma())
    }

    fn slice(&mut self, parser: &mut Parser) -> Parsed<Operand> {
        let mut parts = Vec::new();
        loop {
            let is_left_out = parser.rest().starts_with(':')
                || !parts.is_empty() && parser.rest().starts_with([',', ']']);
            parts.push(match is_left_out {
                true => Operand::Constant(Literal::None),
                false => self.expression(parser)?,
            });
            if parts.len() == 3 || !parser.eat(":") {
                return Ok(match parts.len() {
                    1 => parts.remove(0),
                    _ => Operand::Slice(parts),
                });
            }
        }
    }

    fn atom(&mut self, parser: &mut Parser) -> Parsed<Operand> {
        if parser.eat("(") {
            let items = parser.list(")", |parser| self.item(parser))?;
            return group(parser, items, parser.closed_after_comma());
        }
        if parser.eat("[") {
            let items = parser.list("]", |parser| self.item(parser))?;
            return Ok(Operand::sequence(items, false));
        }
        if parser.eat("...") {
            return Ok(Operand::Named("...".into()));
        }
        let start = *parser;
        let Some(word) = parser.word() else {
            return parser.atom().map(Operand::Constant);
        };
        if let Some(value) = self.names.get(word).cloned() {
            parser.spend(value.weight())?;
            return Ok(value);
        }
        if let Some(slot) = names::slot(word) {
            return match slot < self.slots {
                true => Ok(Operand::Slot(slot)),
                false => Err(start.expected(&format!("one of {} slots, from x0 on", self.slots))),
            };
        }
        *parser = start;
        let name = names::in_full(parser.name().unwrap_or_default());
        match self.arguments(parser)? {
            Some(arguments) => self.call(parser, &name, arguments),
            None => names::constant(&name).ok_or_else(|| {
                start.expected("a slot such as x0, an earlier result, a call or a constant")
            }),
        }
    }
}

/// A tuple of `items`, unless that is one item with no comma.
fn group(parser: &Parser, mut items: Vec<Operand>, has_comma: bool) -> Parsed<Operand> {
    match items[..] {
        [Operand::Starred(_)] if !has_comma => {
            Err(parser.error("expected a value, found one with `*` in front".into()))
        }
        [_] if !has_comma => Ok(items.remove(0)),
        _ => Ok(Operand::sequence(items, true)),
    }
}

/// Takes `name =` if it comes next.
fn keyword(parser: &mut Parser) -> Option<String> {
    let mut ahead = *parser;
    let name = ahead
        .word()
        .filter(|_| !ahead.eat("==") && ahead.eat("="))?;
    *parser = ahead;
    Some(name.to_owned())
}
