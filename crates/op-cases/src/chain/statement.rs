//! A chain's statements: where each ends, and what it assigns to.

use std::ops::Range;

use super::steps::{OPERATORS, Steps};
use super::{Form, Operand, Step};
use crate::api;
use crate::literal::{MAX_DEPTH, Parsed, Parser};

/// Bytes of the cell.
type Span = Range<usize>;

impl Steps {
    /// Reads the whole cell.
    pub(super) fn read(mut self, parser: &mut Parser) -> Parsed<Vec<Step>> {
        let mut result = None;
        while let Some(span) = next_statement(parser) {
            parser.spend(1)?;
            result = Some(parser.within(span, |parser| self.statement(parser))?);
        }
        let Some((result, last)) = result.zip(self.steps.len().checked_sub(1)) else {
            return Err(parser.error("expected an operation, found none".into()));
        };
        if result != Operand::Step(last, None) || self.is_module(&result) {
            self.apply(parser, ("", Form::Value), [result])?;
        }
        Ok(self.steps)
    }

    /// Gives its value or, if it assigns to a part of a tensor, that tensor.
    fn statement(&mut self, parser: &mut Parser) -> Parsed<Operand> {
        let mut ahead = *parser;
        if ahead.word() == Some("return") {
            *parser = ahead;
        }
        let text = parser.text();
        let signs = parser.outermost().filter(|&at| is_assignment(text, at));
        let mut targets = split(parser, signs);
        let value = targets.pop().unwrap_or_default();
        if let [target] = &targets[..] {
            let mut operators = OPERATORS[1..].iter().rev().copied().flatten();
            let before = &text[target.clone()];
            if let Some(&operator) = operators.find(|(sign, _)| before.ends_with(sign)) {
                let target = target.start..target.end - operator.0.len();
                return self.augmented(parser, target, operator, value);
            }
        }
        let value = parser.within(value, |parser| self.whole(parser))?;
        let mut result = value.clone();
        for target in targets {
            parser.spend(value.weight())?;
            result = parser.within(target, |parser| self.assign(parser, value.clone()))?;
        }
        Ok(result)
    }

    fn augmented(
        &mut self,
        parser: &mut Parser,
        target: Span,
        operator: (&'static str, &str),
        value: Span,
    ) -> Parsed<Operand> {
        let name = parser.text()[target.clone()].trim();
        let (old, place) = parser.within(target, |parser| match api::is_identifier(name) {
            true => Ok((self.whole(parser)?, None)),
            false => {
                let place = self.place(parser)?;
                let [whole, index] = place.clone();
                Ok((self.index(parser, whole, index)?, Some(place)))
            }
        })?;
        let value = parser.within(value, |parser| self.whole(parser))?;
        let new = self.operate(parser, (old, value), operator, true)?;
        match place {
            Some(place) => self.store(parser, place, new),
            None => self.bind(parser, name, new),
        }
    }

    /// Gives `value` to the target that is left of the text.
    fn assign(&mut self, parser: &mut Parser, value: Operand) -> Parsed<Operand> {
        let (text, target) = (parser.text(), parser.rest().trim_end());
        if !target.is_empty() && api::is_identifier(target) {
            return self.bind(parser, target, value);
        }
        let commas = parser.outermost().filter(|&at| text[at..].starts_with(','));
        let mut parts = split(parser, commas);
        if parts.len() > 1 {
            parts.pop_if(|last| text[last.clone()].trim().is_empty());
            return self.unpack(parser, parts, value);
        }
        let is_bracketed = parser
            .outermost()
            .all(|at| text[at..].starts_with(char::is_whitespace));
        if is_bracketed && target.starts_with(['(', '[']) && target.ends_with([')', ']']) {
            let start = text.len() - parser.rest().len();
            let inside = start + 1..start + target.len() - 1;
            return parser.within(inside, |parser| parser.nested(|it| self.assign(it, value)));
        }
        let place = self.place(parser)?;
        self.store(parser, place, value)
    }

    fn unpack(
        &mut self,
        parser: &mut Parser,
        targets: Vec<Span>,
        value: Operand,
    ) -> Parsed<Operand> {
        let is_starred = |span: &Span| parser.text()[span.clone()].trim().starts_with('*');
        let (count, star) = (targets.len(), targets.iter().position(is_starred));
        parser.spend(count + value.weight())?;
        let items = match value.items().filter(|_| star.is_none()) {
            Some(items) if items.len() == count => items,
            Some(items) => {
                let message = format!("expected {count} values to unpack, found {}", items.len());
                return Err(parser.error(message));
            }
            None => {
                self.apply(parser, ("", Form::Unpack(count, star)), [value])?;
                let item = |place| Operand::Step(self.steps.len() - 1, Some(place));
                (0..count).map(item).collect()
            }
        };
        let mut results = Vec::new();
        for (place, (target, item)) in targets.into_iter().zip(items).enumerate() {
            results.push(parser.within(target, |parser| {
                if star == Some(place) {
                    parser.eat("*");
                }
                self.assign(parser, item)
            })?);
        }
        Ok(Operand::sequence(results, true))
    }

    fn bind(&mut self, parser: &mut Parser, name: &str, value: Operand) -> Parsed<Operand> {
        if value.depth() > MAX_DEPTH {
            return Err(parser.too_deep());
        }
        self.names.insert(name.to_owned(), value.clone());
        Ok(value)
    }

    /// The tensor and the index of a target such as `y[1:]`.
    fn place(&mut self, parser: &mut Parser) -> Parsed<[Operand; 2]> {
        let (start, before) = (*parser, self.steps.len());
        let read = self.whole(parser)?;
        let is_last =
            self.steps.len() > before && read == Operand::Step(self.steps.len() - 1, None);
        let step = self
            .steps
            .pop_if(|step| is_last && step.form == Form::Index);
        match step.map(|step| <[_; 2]>::try_from(step.arguments)) {
            Some(Ok(
                [
                    (_, whole @ (Operand::Slot(_) | Operand::Step(..))),
                    (_, index),
                ],
            )) => Ok([whole, index]),
            _ => Err(start.expected("a name or a part of a tensor before `=`")),
        }
    }

    fn store(
        &mut self,
        parser: &Parser,
        [whole, index]: [Operand; 2],
        value: Operand,
    ) -> Parsed<Operand> {
        let mut changed = whole.clone();
        let store = ("torch.Tensor.__setitem__", Form::Store);
        self.apply(parser, store, [whole, index, value])?;
        // For `y[0][1:] = 0`, that is `y`.
        while let Operand::Step(step, None) = changed
            && matches!(self.steps[step].form, Form::Index | Form::Attribute)
        {
            changed = self.steps[step].arguments[0].1.clone();
        }
        Ok(changed)
    }
}

/// Takes the next statement. It ends at a `;`, a comment or a line's end, outside of brackets.
fn next_statement(parser: &mut Parser) -> Option<Span> {
    let text = parser.text();
    loop {
        if parser.rest().starts_with('#') {
            parser.take(
                parser
                    .rest()
                    .find(['\n', '\r'])
                    .unwrap_or(parser.rest().len()),
            );
        } else if !parser.eat(";") {
            break;
        }
    }
    let start = text.len() - parser.rest().len();
    let ends = |&at: &usize| text[at..].starts_with([';', '#', '\n', '\r']);
    let end = parser.outermost().find(ends).unwrap_or(text.len());
    parser.take(end - start);
    (start < end).then_some(start..end)
}

/// Whether an `=` stands at `at` that is no part of a comparison.
fn is_assignment(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let is_shift = before.ends_with("<<") || before.ends_with(">>");
    let compares = after.starts_with("==") || before.ends_with(['=', '!', '<', '>']) && !is_shift;
    after.starts_with('=') && !compares
}

/// What is left of the text, cut at the one-byte signs at `places`.
fn split(parser: &Parser, places: impl Iterator<Item = usize>) -> Vec<Span> {
    let end = parser.text().len();
    let mut start = end - parser.rest().len();
    let spans = places.chain([end]);
    spans
        .map(|at| std::mem::replace(&mut start, at + 1)..at)
        .collect()
}
