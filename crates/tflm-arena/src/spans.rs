//! When each tensor holds a value and each operator runs.

use alloc::{vec, vec::Vec};

use tflite_graph::{Graph, Model};

use crate::Error;

/// How deep control flow may be nested.
const MAX_DEPTH: usize = 100;

/// A stretch of time, with both its ends. Time 0 is before the model starts: a tensor that nothing
/// writes is there from then, and so is all of a subgraph that nothing runs.
#[derive(Clone, Copy, Default)]
pub(crate) struct Span {
    pub(crate) first: usize,
    pub(crate) last: usize,
}

impl Span {
    fn write(&mut self, now: usize) {
        if self.first == 0 {
            self.first = now;
        }
        self.last = now;
    }
}

/// The spans of one subgraph.
pub(crate) struct Spans {
    pub(crate) tensors: Vec<Span>,
    pub(crate) operators: Vec<Span>,
}

/// The spans of each subgraph in turn.
pub(crate) fn of(model: &Model) -> Result<Vec<Spans>, Error> {
    let graphs = model.graphs();
    let blank = |graph: &Graph| Spans {
        tensors: vec![Span::default(); graph.tensors.len()],
        operators: vec![Span::default(); graph.operators.len()],
    };
    let mut clock = Clock {
        graphs,
        now: 0,
        spans: graphs.iter().map(blank).collect(),
        rerun: vec![None; graphs.len()],
        calls: Vec::new(),
    };
    clock.run(0, 0)?;

    // A subgraph that runs from several places holds its memory until the last of them, as do
    // those that it runs. Callers finish after their callees.
    for &(caller, callee) in clock.calls.iter().rev() {
        clock.rerun[callee] = clock.rerun[callee].max(clock.rerun[caller]);
    }
    for (spans, rerun) in clock.spans.iter_mut().zip(clock.rerun) {
        let all = spans.tensors.iter_mut().chain(&mut spans.operators);
        for span in all.filter(|span| span.last > 0) {
            span.last = span.last.max(rerun.unwrap_or(0));
        }
    }
    Ok(clock.spans)
}

struct Clock<'a> {
    graphs: &'a [Graph<'a>],
    now: usize,
    spans: Vec<Spans>,
    /// For each subgraph that has been entered, when it last ran again, or 0.
    rerun: Vec<Option<usize>>,
    /// Callers and callees, in the order in which the callers finish.
    calls: Vec<(usize, usize)>,
}

impl Clock<'_> {
    fn run(&mut self, index: usize, depth: usize) -> Result<(), Error> {
        self.now += 1;
        if let Some(rerun) = &mut self.rerun[index] {
            *rerun = self.now;
            return Ok(());
        }
        if depth > MAX_DEPTH {
            return Err(Error::TooDeep(MAX_DEPTH));
        }
        self.rerun[index] = Some(0);
        let graph = &self.graphs[index];
        let mut calls = Vec::new();
        self.write(index, &graph.inputs);
        for (position, operator) in graph.operators.iter().enumerate() {
            self.now += 1;
            let first = self.now;
            self.write(index, &operator.outputs);
            for &number in operator.subgraphs() {
                let callee = usize::try_from(number).ok();
                let callee = callee.filter(|&it| it < self.graphs.len());
                let callee = callee.ok_or(Error::NoSuchSubgraph(number))?;
                self.run(callee, depth + 1)?;
                calls.push((index, callee));
            }
            let (spans, last) = (&mut self.spans[index], self.now);
            for &tensor in operator.inputs.iter().flatten().chain(&operator.outputs) {
                spans.tensors[tensor].last = last;
            }
            spans.operators[position] = Span { first, last };
        }
        self.write(index, &graph.outputs);
        self.calls.extend(calls);
        Ok(())
    }

    fn write(&mut self, graph: usize, tensors: &[usize]) {
        for &tensor in tensors {
            self.spans[graph].tensors[tensor].write(self.now);
        }
    }
}
