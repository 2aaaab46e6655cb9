//! A call as the column `api_name` has it.

use std::fmt::{self, Display};

use itertools::Itertools;

use super::{Call, Form, Operand, Step};
use crate::Literal;

/// It reads back as the same call. The result of each step is named `t` and its index.
impl Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Operator(api) => f.write_str(api),
            Self::Chain(steps) => {
                let statement = |(index, step)| statement(step, index, index + 1 == steps.len());
                f.write_str(&steps.iter().enumerate().map(statement).join("; "))
            }
        }
    }
}

fn statement(step: &Step, index: usize, is_last: bool) -> String {
    let word = |(keyword, operand): &(Option<String>, Operand)| match keyword {
        Some(keyword) => format!("{keyword}={}", written(operand)),
        None => written(operand),
    };
    let words = step.arguments.iter().map(word).collect_vec();
    let name = step.api.rsplit('.').next().unwrap_or_default();
    // Without brackets, `-2 ** x0` would be the negative of a power.
    let first = match words.first() {
        Some(first) if first.starts_with('-') => format!("({first})"),
        first => first.cloned().unwrap_or_default(),
    };
    let rest = words.iter().skip(1).join(", ");
    let value = match step.form {
        Form::Store => return format!("{first}[{}] = {}", words[1], words[2]),
        Form::Setup => return format!("{first}.{name}({rest})"),
        Form::Augmented(sign) => return format!("t{index} = {first}; t{index} {sign}= {rest}"),
        Form::Unpack(count, star) => {
            let star = |item| if star == Some(item) { "*" } else { "" };
            let mut targets = (0..count).map(|item| format!("{}t{index}_{item},", star(item)));
            return format!("{} = {first}", targets.join(" "));
        }
        Form::Function | Form::Helper | Form::Module => {
            format!("{}({})", step.api, words.join(", "))
        }
        Form::Method => format!("{first}.{name}({rest})"),
        Form::Attribute | Form::Parameter => format!("{first}.{name}"),
        Form::Prefix(sign) => format!("{sign}{first}"),
        Form::Infix(sign) => format!("{first} {sign} {rest}"),
        Form::Index => format!("{first}[{rest}]"),
        Form::Forward => format!("{first}({rest})"),
        Form::Value => first,
    };
    match is_last {
        true => value,
        false => format!("t{index} = {value}"),
    }
}

fn written(operand: &Operand) -> String {
    let items = || operand.parts().iter().map(written).join(", ");
    let comma = if operand.parts().len() == 1 { "," } else { "" };
    match operand {
        Operand::Slot(slot) => format!("x{slot}"),
        Operand::Step(step, None) => format!("t{step}"),
        Operand::Step(step, Some(item)) => format!("t{step}_{item}"),
        Operand::Constant(value) => value.to_string(),
        Operand::Named(name) => name.clone(),
        Operand::Starred(_) => format!("*{}", items()),
        Operand::List(_) => format!("[{}]", items()),
        // Only an index holds a slice, and then it can have no brackets.
        Operand::Tuple(parts) if parts.iter().any(|it| matches!(it, Operand::Slice(_))) => {
            items() + comma
        }
        Operand::Tuple(_) => format!("({}{comma})", items()),
        Operand::Slice(parts) => {
            let part = |part| match part {
                &Operand::Constant(Literal::None) => String::new(),
                part => written(part),
            };
            parts.iter().map(part).join(":")
        }
    }
}
