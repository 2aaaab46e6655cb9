//! The grammar of a cell.

use std::collections::HashMap;
use std::ops::Range;
use std::str::FromStr;

use super::{CellError, Literal, evaluate};

pub(crate) const MAX_DEPTH: usize = 32;
/// The most values and characters that one cell's arithmetic may make.
const MAX_MADE: usize = 1 << 20;
/// From the loosest binding to the tightest. `**` binds tighter still.
const OPERATORS: [&[&str]; 3] = [&["<<", ">>"], &["+", "-"], &["*", "//", "/", "%"]];

/// Reads an expression, and works out its value as it goes.
#[derive(Clone, Copy)]
pub(crate) struct Parser<'a> {
    pub(super) text: &'a str,
    pub(super) at: usize,
    depth: usize,
    room: usize,
    /// How many items of lists have been read.
    items: usize,
}

pub(crate) type Parsed<T = Literal> = Result<T, CellError>;

impl<'a> Parser<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            text,
            at: 0,
            depth: 0,
            room: MAX_MADE,
            items: 0,
        }
    }

    /// How many values it has read or made, whether or not they were kept.
    pub(crate) fn values(&self) -> usize {
        self.items + MAX_MADE - self.room
    }

    /// Leaves `ending` out of the text, if it is there.
    pub(crate) fn drop_ending(&mut self, ending: &str) {
        self.text = self.text.strip_suffix(ending).unwrap_or(self.text);
    }

    /// Counts `amount` values as made.
    pub(crate) fn spend(&mut self, amount: usize) -> Parsed<()> {
        evaluate::spend(&mut self.room, amount).map_err(|message| self.error(message))
    }

    /// Runs `read` as if `span` were all that is left of the text, and then goes on from here.
    pub(crate) fn within<T>(&mut self, span: Range<usize>, read: impl FnOnce(&mut Self) -> T) -> T {
        let place = (self.text, self.at);
        (self.text, self.at) = (&self.text[..span.end], span.start);
        let value = read(self);
        (self.text, self.at) = place;
        value
    }

    /// The whole text, in which a tuple needs no brackets.
    pub(crate) fn cell(&mut self) -> Parsed {
        let mut items = vec![self.expression()?];
        let mut is_tuple = false;
        while self.eat(",") {
            is_tuple = true;
            self.items += 1;
            if !self.rest().is_empty() {
                items.push(self.expression()?);
            }
        }
        if !self.rest().is_empty() {
            return Err(self.expected("the end of the cell"));
        }
        Ok(if is_tuple {
            Literal::Tuple(items)
        } else {
            items.remove(0)
        })
    }

    fn expression(&mut self) -> Parsed {
        self.binary(0)
    }

    /// Runs `read` one level further in.
    pub(crate) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let value = read(self);
        self.depth -= 1;
        value
    }

    pub(crate) fn too_deep(&self) -> CellError {
        self.error(format!(
            "expected at most {MAX_DEPTH} levels of nesting, found more"
        ))
    }

    /// Items with commas between them, up to `closing`.
    pub(crate) fn list<T>(
        &mut self,
        closing: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closing) {
            items.push(self.nested(&mut item)?);
            self.items += 1;
            if !self.eat(",") && !self.rest().starts_with(closing) {
                return Err(self.expected(&format!("`,` or `{closing}`")));
            }
        }
        Ok(items)
    }

    /// Whether the [list](Self::list) that was just read ends in a comma.
    pub(crate) fn closed_after_comma(&self) -> bool {
        self.text[..self.at - 1].trim_end().ends_with(',')
    }

    fn binary(&mut self, level: usize) -> Parsed {
        let Some(operators) = OPERATORS.get(level) else {
            return self.unary();
        };
        let mut left = self.binary(level + 1)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator)) {
            let right = self.binary(level + 1)?;
            left = self.apply(left, operator, right)?;
        }
        Ok(left)
    }

    pub(crate) fn apply(&mut self, left: Literal, operator: &str, right: Literal) -> Parsed {
        let value = evaluate::binary(left, operator, right, &mut self.room);
        value.map_err(|message| self.error(message))
    }

    pub(crate) fn signed(&self, sign: &str, operand: &Literal) -> Parsed {
        evaluate::signed(sign, operand).map_err(|message| self.error(message))
    }

    /// What `function` makes of `arguments`, if it is a conversion such as `float`.
    pub(crate) fn convert(&mut self, function: &str, arguments: &[Literal]) -> Option<Parsed> {
        let is_known = evaluate::FUNCTIONS.contains(&function);
        let value = is_known.then(|| evaluate::call(function, arguments, &mut self.room))?;
        Some(value.map_err(|message| self.error(message)))
    }

    fn unary(&mut self) -> Parsed {
        if let Some(sign) = ["-", "+"].into_iter().find(|sign| self.eat(sign)) {
            let operand = self.nested(Self::unary)?;
            return self.signed(sign, &operand);
        }
        let base = self.atom()?;
        if !self.eat("**") {
            return Ok(base);
        }
        let exponent = self.nested(Self::unary)?;
        self.apply(base, "**", exponent)
    }

    pub(crate) fn atom(&mut self) -> Parsed {
        if self.eat("(") {
            let mut items = self.list(")", Self::expression)?;
            let is_group = items.len() == 1 && !self.closed_after_comma();
            return Ok(if is_group {
                items.remove(0)
            } else {
                Literal::Tuple(items)
            });
        }
        if self.eat("[") {
            return self.list("]", Self::expression).map(Literal::List);
        }
        if self.eat("{") {
            return self.dict();
        }
        match self.rest().chars().next() {
            Some('\'' | '"') => self.string().map(Literal::Str),
            Some('0'..='9' | '.') => self.number(),
            _ => self.named(),
        }
    }

    /// As in Python, a repeated key keeps its first place and takes its last value.
    fn dict(&mut self) -> Parsed {
        let written = self.list("}", |parser| {
            let key = parser.expression()?;
            if !parser.eat(":") {
                return Err(parser.expected("`:`"));
            }
            Ok((key, parser.expression()?))
        })?;
        let mut places = HashMap::new();
        let mut pairs = Vec::new();
        for (key, value) in written {
            let place = *places.entry(key.to_string()).or_insert(pairs.len());
            match pairs.get_mut(place) {
                Some(pair) => *pair = (key, value),
                None => pairs.push((key, value)),
            }
        }
        Ok(Literal::Dict(pairs))
    }

    fn named(&mut self) -> Parsed {
        let start = *self;
        Ok(match self.name() {
            Some("None") => Literal::None,
            Some("True") => Literal::Bool(true),
            Some("False") => Literal::Bool(false),
            Some("inf") => Literal::Float(f64::INFINITY),
            Some("nan") => Literal::Float(f64::NAN),
            Some(function) if evaluate::FUNCTIONS.contains(&function) && self.eat("(") => {
                let arguments = self.list(")", Self::expression)?;
                let value = evaluate::call(function, &arguments, &mut self.room);
                value.map_err(|message| start.error(message))?
            }
            Some(_) => return Err(start.expected("a Python literal (text goes in quotes)")),
            None => return Err(start.expected("a value")),
        })
    }
}

/// Reads literals, arithmetic, `inf`, `nan`, and calls of `float`, `int`, `bool`, `str`, `tuple`
/// and `list`. Brackets nest at most 32 deep.
impl FromStr for Literal {
    type Err = CellError;

    fn from_str(text: &str) -> Result<Self, CellError> {
        Parser::new(text).cell()
    }
}
