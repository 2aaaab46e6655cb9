//! More or less SRAM, the other memory modes, and the next NPU.

use conv_cost::ethos_u::constraints;
use itertools::Itertools;
use npu_config::{Accelerator, Board, Family, Layout, Memory, Optimise, Options, Profile, Setup};
use plain_text::shell_word;

use crate::costing::Cost;
use crate::idea::Idea;
use crate::subject::Subject;
use crate::wording::{counted, size};
use crate::{Code, Needs};

/// Each section is read from the files anew, so only the first are tried.
const MOST_SECTIONS: usize = 16;
/// The cache that firmware has unless it says otherwise.
const USUAL_CACHE_BYTES: u64 = 384 << 10;

/// The setup, and what it was chosen from.
#[derive(Clone, Copy)]
pub(crate) struct Choice<'a> {
    pub(crate) setup: &'a Setup,
    pub(crate) options: &'a Options,
    pub(crate) board: Option<Board>,
}

pub(crate) fn ideas(subject: &Subject<'_>, choice: Choice<'_>) -> Vec<Idea<'static>> {
    let mut ideas = Vec::new();
    if subject.cost.figures.cycles > 0 {
        ideas.extend(choice.more_sram(subject.cost));
        ideas.extend(choice.less_sram());
        ideas.extend(choice.modes());
    }
    if choice.board.is_none() {
        ideas.extend(choice.npus(subject));
    }
    ideas
}

impl Choice<'_> {
    fn more_sram(self, cost: &Cost) -> Option<Idea<'static>> {
        let setup = self.setup.clone();
        let is_dedicated = setup.layout() == Layout::Dedicated;
        if setup.optimise() == Optimise::Size && !is_dedicated {
            let text = "Compile with --optimise Performance.".into();
            let idea = Idea::new(
                Code::MoreSram,
                &[],
                "Vela is told to save SRAM at any cost in time.",
            );
            return Some(idea.using(
                text,
                Needs::Options,
                setup.with_optimise(Optimise::Performance),
            ));
        }
        let now = setup
            .memory_mode()
            .arena_cache_size
            .filter(|_| cost.is_tight)?;
        // A board's cache is all the SRAM that its NPU has.
        let own = self.board.filter(|_| is_dedicated).and_then(|board| {
            board
                .catalog()
                .memory_modes()
                .iter()
                .find_map(|mode| mode.arena_cache_size)
        });
        let what = if is_dedicated { "cache" } else { "arena" };
        let finding = format!(
            "The {what} is held to {}, which slows the schedule.",
            size(now)
        );
        let mut idea = Idea::new(Code::MoreSram, &[], finding);
        idea.takes_first = true;
        // An arena may be larger than it was told to be.
        let least = now
            .max(cost.arena_cache_bytes)
            .max(1)
            .next_multiple_of(1024);
        let sizes = [2, 4, 8].map(|times| least.saturating_mul(times).min(own.unwrap_or(u64::MAX)));
        for more in sizes.into_iter().dedup().filter(|&more| more > now) {
            let text = format!("Give it more, and compile with --arena-cache-size {more}.");
            idea = idea.using(
                text,
                Needs::Options,
                setup.clone().with_arena_cache_size(more),
            );
        }
        Some(idea)
    }

    fn less_sram(self) -> Option<Idea<'static>> {
        let finding = "Vela keeps whole maps and buffers weights, to save time.";
        let text = "Compile with --optimise Size, which runs chains of layers in stripes.".into();
        let smaller = self.setup.clone().with_optimise(Optimise::Size);
        let applies =
            self.setup.optimise() != Optimise::Size && self.setup.layout() != Layout::Dedicated;
        applies
            .then(|| Idea::new(Code::LessSram, &[], finding).using(text, Needs::Options, smaller))
    }

    /// The setup with these names, if Vela accepts it.
    fn named(self, accelerator: Accelerator, system: &str, mode: &str) -> Option<Setup> {
        let mut options = self.options.clone();
        options.accelerator = Some(accelerator.name().into());
        (options.system_config, options.memory_mode) = (Some(system.into()), Some(mode.into()));
        Setup::new(Profile::Vela, &options).ok()
    }

    /// One mode of each other layout that the files have for this system config.
    fn modes(self) -> Vec<Idea<'static>> {
        let now = self.setup.names();
        let names = self.options.memory_mode_names().unwrap_or_default();
        let all = names.iter().take(MOST_SECTIONS);
        let all = all.filter_map(|mode| self.named(now.accelerator, now.system_config, mode));
        let is_other = |other: &Setup| {
            // U55 cannot write through its second port.
            let is_impossible =
                other.layout() == Layout::Dedicated && now.accelerator.family() == Family::U55;
            other.layout() != self.setup.layout() && !is_impossible
        };
        let is_unusual = |other: &Setup| {
            let is_assumed = !other.caveats().is_empty();
            (
                other.memory_mode().arena_cache_size != Some(USUAL_CACHE_BYTES),
                is_assumed,
            )
        };
        let others = all
            .filter(is_other)
            .sorted_by_key(is_unusual)
            .unique_by(Setup::layout);
        let idea = |other: Setup| {
            let finding = match other.layout() {
                Layout::SramOnly => {
                    "The NPU could read the constants from SRAM. The firmware then has to copy the \
                     whole model there, and it still has to be stored."
                }
                Layout::Dedicated => "The arena could be in DRAM, with SRAM only as a cache.",
                _ if self.setup.layout() == Layout::Dedicated => {
                    "The whole arena could be in SRAM."
                }
                _ => "The constants could stay out of SRAM.",
            };
            let cache = other
                .memory_mode()
                .arena_cache_size
                .filter(|_| other.layout() == Layout::Dedicated);
            let text = format!(
                "Compile with --memory-mode {}{}, and set the firmware to match.",
                shell_word(&other.memory_mode().name),
                cache
                    .map(|bytes| format!(" --arena-cache-size {bytes}"))
                    .unwrap_or_default()
            );
            Idea::new(Code::MemoryMode, &[], finding).using(text, Needs::Options, other)
        };
        others.map(idea).collect()
    }

    /// The next NPU with more MACs, and a U85 if that takes operators from the CPU.
    fn npus(self, subject: &Subject<'_>) -> Vec<Idea<'static>> {
        let now = self.setup.accelerator();
        let all = || Accelerator::ALL.iter().copied();
        let larger = all().find(|&it| it > now && it.macs() > now.macs());
        let on_u85 = constraints(subject.graph, Family::U85);
        let taken =
            subject.layers(|layer, _| subject.on_cpu[layer].is_some() && on_u85[layer].is_none());
        let u85 = all().find(|it| it.family() == Family::U85 && it.macs() >= now.macs());
        let u85 = u85.filter(|_| !taken.is_empty());
        let idea = |next: Accelerator| {
            let setup = self.moved_to(next)?;
            let (layers, finding) = match next.family() {
                Family::U85 if !taken.is_empty() => {
                    let count = counted(taken.len(), "operator");
                    (
                        &taken[..],
                        format!("{next} runs {count} that {now} does not."),
                    )
                }
                _ => (&[][..], format!("{next} has twice the MACs of {now}.")),
            };
            let mut text = format!("Compile with --accelerator-config {next}");
            let [old, new] = [self.setup, &setup].map(Setup::system_config);
            if next.family() != now.family() {
                let [system, mode] =
                    [&new.name, &setup.memory_mode().name].map(|it| shell_word(it));
                text += &format!(" --system-config {system} --memory-mode {mode}");
            }
            if old.core_clock_hz != new.core_clock_hz {
                let [old, new] = [old, new].map(|it| it.core_clock_hz / 1e6);
                text += &format!(
                    ". Its clock is {new} MHz in place of {old}, so compare times, not cycles"
                );
            }
            Some(Idea::new(Code::NextNpu, layers, finding).using(
                text + ".",
                Needs::Hardware,
                setup,
            ))
        };
        larger
            .into_iter()
            .chain(u85)
            .dedup()
            .filter_map(idea)
            .collect()
    }

    /// The same memory mode on `next`. Another family gets the system config that names it, has
    /// the same kinds of memory, and is nearest in its clock.
    fn moved_to(self, next: Accelerator) -> Option<Setup> {
        let now = self.setup.names();
        if next.family() == now.accelerator.family() {
            return self.named(next, now.system_config, now.memory_mode);
        }
        let has_dram = |setup: &Setup| {
            setup
                .system_config()
                .ports
                .iter()
                .any(|port| port.memory == Memory::Dram)
        };
        let names = self.options.system_config_names().ok()?;
        let family = next.family().to_string();
        let suited = names
            .iter()
            .filter(|name| name.contains(&family))
            .take(MOST_SECTIONS);
        let setups = suited.filter_map(|system| self.named(next, system, now.memory_mode));
        let distance = |it: &Setup| {
            (it.system_config().core_clock_hz - self.setup.system_config().core_clock_hz).abs()
        };
        let alike = setups.filter(|it| has_dram(it) == has_dram(self.setup));
        alike.min_by(|one, other| distance(one).total_cmp(&distance(other)))
    }
}
