//! What a model will need above Vela's own arena, foreseen without Vela.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::{vec, vec::Vec};

use tflite_graph::{Graph, Model, Operator, Tensor};

use crate::demand::{Demand, Site};
use crate::size::{ALIGNMENT, Extent, RESOURCE, Size, aligned, count, size};
use crate::tally::Tally;
use crate::variables;

/// A best guess and an upper bound of the bytes by which the [`Arena`](crate::Arena) of the
/// compiled `model` will exceed Vela's own. With a dedicated cache that is larger than Vela's arena,
/// they come on top of the cache's size, since TFLite Micro gives its tensor a place too.
///
/// `on_cpu` says of each operator, for all subgraphs in the order of the file, whether Vela will
/// leave it to the CPU. Those past its end are taken to be left.
pub fn overhead(model: &Model, on_cpu: &[bool]) -> [u64; 2] {
    let extents = Extent::all(model);
    let variables = variables::sizes(model, &extents, on_cpu);
    let [guess, bound] = [Outlook::Likely, Outlook::Worst].map(|outlook| {
        let mut forecast = Forecast {
            outlook,
            tally: Tally::new(model, &extents, &variables),
            scratch: size(0),
            unplanned: size(0),
            arena: size(0),
        };
        let mut on_cpu = on_cpu.iter().copied();
        for (graph, extents) in model.graphs().iter().zip(&extents) {
            let operators = graph.operators.iter();
            let on_cpu =
                operators.map(|it| on_cpu.next().unwrap_or(true) || !it.subgraphs().is_empty());
            forecast.graph(graph, extents, &outlook.parts(graph, on_cpu));
        }
        forecast.bytes().0
    });
    [guess, bound.max(guess)]
}

fn handles_state(operator: &Operator) -> bool {
    matches!(
        operator.name(),
        "CALL_ONCE" | "VAR_HANDLE" | "READ_VARIABLE" | "ASSIGN_VARIABLE"
    )
}

/// Whether Vela's plan is sure to have an offset for it.
fn has_place(tensor: &Tensor) -> bool {
    let is_map = tensor.data.is_empty() && !tensor.is_variable && tensor.element != RESOURCE;
    is_map && !tensor.is_dynamic() && !tensor.shape.is_empty()
}

#[derive(Clone, Copy, PartialEq)]
enum Outlook {
    Likely,
    Worst,
}

/// Which `ethos-u` operator of its graph an operator becomes part of, or `None` for the CPU.
type Part = Option<usize>;

impl Outlook {
    /// At best, a new part begins only where data has been through the CPU. At worst, it does after
    /// each of the CPU's operators in the file as well, but for those that only handle state.
    fn parts(self, graph: &Graph, on_cpu: impl Iterator<Item = bool>) -> Vec<Part> {
        // The first part that can use each tensor, and the first after all that it depends on.
        let mut ready = vec![[0; 2]; graph.tensors.len()];
        let (mut open, mut next) = (0, 0);
        let part = |(operator, on_cpu): (&Operator, bool)| {
            let inputs = operator.inputs.iter().flatten().map(|&it| ready[it]);
            let [usable, after] = inputs.fold([0; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
            let part = (!on_cpu).then_some(usable.max(open));
            match part {
                Some(part) => next = next.max(part + 1),
                None if self == Self::Worst && !handles_state(operator) => open = next,
                None => {}
            }
            let made = part.map_or([after; 2], |part| [part, part + 1]);
            operator.outputs.iter().for_each(|&it| ready[it] = made);
            part
        };
        graph.operators.iter().zip(on_cpu).map(part).collect()
    }
}

struct Forecast {
    outlook: Outlook,
    /// That of the compiled model.
    tally: Tally,
    /// The most that one operator needs.
    scratch: Size,
    /// The tensors to which Vela gives no place.
    unplanned: Size,
    /// The least that Vela's arena will be.
    arena: Size,
}

impl Forecast {
    fn graph(&mut self, graph: &Graph, extents: &[Extent], parts: &[Part]) {
        // Who uses each tensor. The caller counts as the CPU.
        let mut users = vec![BTreeSet::<Part>::new(); graph.tensors.len()];
        for ends in [&graph.inputs, &graph.outputs] {
            self.hold_together(graph, extents, ends.iter());
            for &index in ends {
                users[index].insert(None);
            }
        }
        // For each part, how many tensors its operator has besides the four that all have.
        let mut arguments = BTreeMap::<usize, Size>::new();
        for (operator, &part) in graph.operators.iter().zip(parts) {
            for &index in operator.inputs.iter().flatten().chain(&operator.outputs) {
                if part.is_none() || graph.tensors[index].data.is_empty() {
                    users[index].insert(part);
                }
            }
            let site = Site {
                operator,
                graph,
                extents,
            };
            if part.is_none() || self.outlook == Outlook::Likely {
                let tensors = operator.inputs.iter().flatten().chain(&operator.outputs);
                self.hold_together(graph, extents, tensors);
            }
            match part {
                None => self.operator(&Demand::of(site)),
                Some(part) => {
                    let versions = state_versions(site);
                    *arguments.entry(part).or_default() += versions;
                    self.planned_tensors(versions);
                }
            }
        }

        for ((tensor, extent), users) in graph.tensors.iter().zip(extents).zip(&users) {
            let (bytes, on_cpu) = (aligned(extent.bytes()), users.contains(&None));
            if !on_cpu && !tensor.is_variable && users.len() < 2 {
                continue;
            }
            for &part in users.iter().flatten() {
                *arguments.entry(part).or_default() += 1;
            }
            if !tensor.data.is_empty() || tensor.element == RESOURCE {
                self.tally.tensors += 1;
            } else if tensor.is_variable && on_cpu {
                self.tally.tensors += 1;
                self.tally.state += bytes;
            } else {
                self.planned_tensors(size(1));
                if !has_place(tensor) && !tensor.is_variable {
                    self.unplanned += bytes;
                }
            }
        }

        if !arguments.is_empty() {
            // Each part's commands, and for all the constants, the scratch and perhaps a cache.
            self.tally.tensors += count(arguments.len() + 1);
            self.planned_tensors(count(1 + usize::from(self.outlook == Outlook::Worst)));
        }
        // Where Vela cuts the graph elsewhere, other tensors pass between the parts.
        let is_cut = self.outlook == Outlook::Worst && arguments.len() > 1;
        let spare = size(if is_cut { 2 } else { 0 });
        for arguments in arguments.into_values() {
            self.planned_tensors(spare);
            self.operator(&Demand::of_npu(arguments + size(4) + spare * size(2)));
        }
    }

    /// Notes that Vela's arena holds `tensors` all at once.
    fn hold_together<'a>(
        &mut self,
        graph: &Graph,
        extents: &[Extent],
        tensors: impl Iterator<Item = &'a usize>,
    ) {
        let placed = BTreeSet::from_iter(tensors.filter(|&&it| has_place(&graph.tensors[it])));
        let bytes = placed.into_iter().map(|&it| extents[it].bytes());
        self.arena = self.arena.max(bytes.sum::<Size>() & !size(ALIGNMENT - 1));
    }

    fn operator(&mut self, demand: &Demand) {
        self.tally.operator(demand);
        self.scratch = self.scratch.max(demand.scratch_bytes());
    }

    fn planned_tensors(&mut self, tensors: Size) {
        self.tally.tensors += tensors;
        self.tally.planned_tensors += tensors;
    }

    fn bytes(&self) -> Size {
        let rounding = size(if self.outlook == Outlook::Worst {
            ALIGNMENT
        } else {
            0
        });
        let planned = self.scratch + self.unplanned + self.tally.allowance + rounding;
        let startup = self.tally.workspace() - self.arena + rounding;
        self.tally.records() + self.tally.state + planned.max(startup)
    }
}

/// State on the NPU becomes a tensor for each value that it takes.
fn state_versions(site: Site) -> Size {
    match site.operator.name() {
        "UNIDIRECTIONAL_SEQUENCE_LSTM" => {
            let batches = site.dimension(18, 0).max(size(1));
            (site.dimension(0, 0) * site.dimension(0, 1) + batches) * size(2)
        }
        "READ_VARIABLE" | "ASSIGN_VARIABLE" => size(1),
        _ => size(0),
    }
}
