//! The operators on the CPU, in groups that have one cause and the same remedies.

mod elements;
mod fixes;
mod floats;
mod moves;
mod reductions;
mod retyping;
mod state;
mod uncosted;
mod upsampling;
mod windows;

use std::collections::BTreeMap;

use conv_cost::ethos_u::{Constraint, constraints};
use itertools::Itertools;
use nn_graph::{Dialect, Op, Opaque};
use npu_config::Family;

use crate::Code;
use crate::idea::Idea;
use crate::subject::Subject;
use crate::wording::listed;
use fixes::{FIXES, How};

/// The constraint whose remedy takes `layer` off the CPU. That of an operator which only serves
/// others is theirs.
fn cause(subject: &Subject<'_>, layer: usize) -> Option<Constraint> {
    let own = subject.on_cpu[layer]?;
    Some(match () {
        () if floats::goes_with_quantising(subject, layer) => Constraint::FloatData,
        () if state::is_about_state(subject.node(layer)) && subject.family != Family::U85 => {
            Constraint::SharedVariable
        }
        () if own == Constraint::FloatData => Constraint::Unknown,
        () => own,
    })
}

/// The layers of `advised` have advice of their own.
pub(crate) fn ideas<'a>(subject: &'a Subject<'a>, advised: &[usize]) -> Vec<Idea<'a>> {
    let mut groups = BTreeMap::<_, Vec<usize>>::new();
    for layer in subject.layers(|layer, _| advised.binary_search(&layer).is_err()) {
        let Some(cause) = cause(subject, layer) else {
            continue;
        };
        let suits = |&fix: &usize| {
            FIXES[fix].causes.contains(&cause)
                && match FIXES[fix].how {
                    How::Each(form) => subject.suits(layer, form),
                    How::All(applies, _) => applies(subject.node(layer)),
                }
        };
        let fixes = Vec::from_iter((0..FIXES.len()).filter(suits));
        let otherwise = uncosted::form(cause, subject.node(layer));
        groups
            .entry((cause, fixes, otherwise))
            .or_default()
            .push(layer);
    }

    let on_u85 = constraints(subject.graph, Family::U85);
    let mut ideas = Vec::new();
    for ((cause, fixes, (text, needs)), layers) in groups {
        let mut idea = Idea::new(Code::CpuOperator, &layers, finding(subject, &layers));
        idea.otherwise = Some((text.into(), needs));
        let taken = layers
            .iter()
            .filter(|&&layer| on_u85[layer].is_none())
            .count();
        idea.aside = match (taken, layers.len()) {
            (0, _) => match on_u85[layers[0]].filter(|_| cause == Constraint::NeedsU85) {
                Some(other) => {
                    format!(" Ethos-U85 would not run it as it is either, because {other}.")
                }
                None => String::new(),
            },
            (_, 1) => " Ethos-U85 runs it as it is.".into(),
            (taken, all) if taken == all => " Ethos-U85 runs them as they are.".into(),
            (taken, _) => format!(" Ethos-U85 runs {taken} of them as they are."),
        };
        for fix in fixes.into_iter().map(|fix| &FIXES[fix]) {
            let layers = layers.clone();
            idea = idea.rewriting(fix.text, fix.needs, move || match fix.how {
                How::Each(form) => subject.replacing(&layers, form),
                How::All(_, rewrite) => rewrite(subject, &layers),
            });
        }
        ideas.push(idea);
    }
    ideas
}

/// Each reason, with the operators that it holds of.
fn finding(subject: &Subject<'_>, layers: &[usize]) -> String {
    let place = match subject.graph.dialect() {
        Dialect::Tosa => "Not on the NPU",
        _ => "On the CPU",
    };
    let mut by_reason = BTreeMap::<String, Vec<&str>>::new();
    for (node, constraint) in layers
        .iter()
        .filter_map(|&it| Some((subject.node(it), subject.on_cpu[it]?)))
    {
        let reason = match node.op {
            Op::Opaque(Opaque::Variant(what)) => format!("{constraint}: it has {what}"),
            _ => constraint.to_string(),
        };
        by_reason.entry(reason).or_default().push(&node.op_name);
    }
    let clause = |(reason, mut names): (String, Vec<&str>)| {
        names.sort_unstable();
        names.dedup();
        format!("{}, because {reason}", listed(names.iter()))
    };
    format!("{place}: {}.", by_reason.into_iter().map(clause).join("; "))
}
