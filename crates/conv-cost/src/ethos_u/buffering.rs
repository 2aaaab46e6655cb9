//! Whether and how a DMA copies an operation's weights into SRAM ahead of their use.
//!
//! A buffer has to pass three tests: it looks promising, it can be cut to fit, and its forecast is
//! no worse than that without it. The thresholds are Vela 5.2.0's.

use npu_config::Area;

use super::forecast::{Forecast, Pass};
use super::job::Supply;
use super::memory::Channel;
use super::npu::EthosU;
use super::shape::BRICK_DEPTH;
use super::slices::{Buffer, Slices};
use super::weights::Encoded;

/// A delay that the scheduler overlooks.
const START_UP_CYCLES: f64 = 1000.0;
/// Slices may leave no more of a block's depth idle, unless the weights are the bottleneck.
const MOST_IDLE_DEPTH: f64 = 0.7;

/// What a job leaves to the next one while it ends. A step on the CPU leaves the default.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Wake {
    /// The time in which the DMA is free.
    pub cycles: f64,
    /// The SRAM that is free meanwhile.
    pub room: u64,
    pub is_on_npu: bool,
}

/// A job's place in a cascade.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Link {
    #[default]
    Alone,
    First,
    /// Its input is a rolling buffer.
    Later,
}

/// Where a job stands.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub npu: &'a EthosU,
    pub pass: &'a Pass,
    pub link: Link,
    /// The SRAM that is free while it runs.
    pub room: u64,
    /// `None` at the start of the network.
    pub before: Option<Wake>,
    /// Whether its input competes for a dedicated cache, and the job that reads its output.
    pub has_rivals: bool,
    pub reader: Option<&'a Pass>,
}

/// A job's weights, and what follows from how it gets them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Decision {
    pub supply: Supply,
    pub wake: Wake,
}

impl Site<'_> {
    pub(super) fn decide(&self) -> Decision {
        let encoded = self.pass.encoded.unwrap_or_default();
        let chosen = Weighing::new(self).and_then(|weighing| weighing.choose());
        let (buffer, slack) = match chosen {
            Some((buffer, forecast)) => (Some(buffer), forecast.closing),
            None => (None, self.pass.unbuffered_slack(self.npu)),
        };
        Decision {
            supply: Supply {
                encoded,
                buffer,
                slack_before: self.before.unwrap_or_default().cycles,
                slack,
            },
            wake: Wake {
                cycles: slack,
                room: self.room - buffer.map_or(0, |buffer| buffer.closing_bytes()),
                is_on_npu: true,
            },
        }
    }
}

/// The figures that the tests share. Times are in cycles.
struct Weighing<'a> {
    site: &'a Site<'a>,
    encoded: Encoded,
    before: Wake,
    depth: u64,
    stripes: f64,
    /// How often the weights are read.
    reads: f64,
    /// To read them that often where they are stored, and from SRAM.
    streaming: f64,
    from_sram: f64,
    /// To copy them all once, and the smallest slice.
    transfer: f64,
    least_transfer: f64,
    unbuffered: Forecast,
}

impl<'a> Weighing<'a> {
    /// `None` if there are no weights that SRAM would deliver sooner.
    fn new(site: &'a Site<'a>) -> Option<Self> {
        let (pass, bus) = (site.pass, &site.npu.bus);
        let (encoded, output) = (pass.encoded?, pass.job.operation.output);
        let stripes = output.height.div_ceil(pass.stripe.output.height) as f64;
        let reads = pass.run(site.npu).blocks().area() as f64 * stripes;
        let [streaming, from_sram] = [Area::Constants, Area::Cache]
            .map(|area| reads * bus.read_cycles(area, Channel::Weights, encoded.total()));
        let transfer = bus.fetch_cycles(encoded.total());
        (from_sram < streaming).then(|| Self {
            site,
            encoded,
            before: site.before.unwrap_or_default(),
            depth: output.depth,
            stripes,
            reads,
            streaming,
            from_sram,
            transfer,
            least_transfer: transfer * share(BRICK_DEPTH, output.depth),
            unbuffered: pass.unbuffered(site.npu),
        })
    }

    fn choose(&self) -> Option<(Buffer, Forecast)> {
        let site = self.site;
        let slices = match site.link {
            Link::Alone if self.slices_look_promising() => self.cut()?,
            Link::First | Link::Later if self.one_slice_looks_promising() => {
                Slices::whole(self.depth)
            }
            _ => return None,
        };
        let mut buffer = Buffer::within(site.room, slices, &self.encoded)?;
        buffer.is_early = self.may_start_early() && buffer.parts[0] < self.before.room;
        let head_start = match buffer.is_early {
            true => self.before.cycles,
            false if self.opens_a_stream() => START_UP_CYCLES,
            false => 0.0,
        };
        let input = match site.link {
            Link::Later => Area::Cache,
            _ => site.pass.job.input.placement.area,
        };
        let forecast = site.pass.buffered(site.npu, input, &buffer, head_start);
        let is_taken = !self.yields_to_a_map(&buffer, &forecast) && self.pays(&buffer, &forecast);
        is_taken.then_some((buffer, forecast))
    }

    fn may_start_early(&self) -> bool {
        self.site.before.is_some() && self.site.link != Link::Later
    }

    /// Whether no NPU job comes just before, and the first slice is still worth its wait.
    fn opens_a_stream(&self) -> bool {
        let is_brief = self.least_transfer <= START_UP_CYCLES.max(self.streaming / 10.0);
        !self.before.is_on_npu && self.reads > 1.0 && is_brief
    }

    fn npu_outlasts_streaming(&self) -> bool {
        self.unbuffered.busy > self.streaming
    }

    /// The part of a whole copy that the job before does not hide.
    fn exposed(&self) -> f64 {
        (self.transfer - self.before.cycles).max(0.0)
    }

    fn copy_beats_streaming(&self) -> bool {
        self.exposed() + self.from_sram < self.streaming
    }

    fn slices_look_promising(&self) -> bool {
        let hides_a_slice = self.reads > 1.0 && self.least_transfer < self.before.cycles;
        let has_many_blocks = self.depth / self.site.pass.blocking.output.depth > 2;
        hides_a_slice || has_many_blocks || self.copy_beats_streaming() || self.opens_a_stream()
    }

    /// A cascade returns to its weights for every stripe, so it holds them all or none.
    fn one_slice_looks_promising(&self) -> bool {
        let is_hidden = self.exposed() < (self.transfer / 20.0).max(START_UP_CYCLES * self.stripes);
        (is_hidden || self.opens_a_stream())
            && (self.copy_beats_streaming() || !self.npu_outlasts_streaming())
    }

    /// The share of the channels in the first slice: what arrives during the job before.
    fn opening_share(&self) -> f64 {
        let brick = share(BRICK_DEPTH, self.depth);
        let arrived = (self.before.cycles / self.transfer).min(1.0);
        let leaves_a_sliver = 1.0 - libm::floor(arrived / brick) * brick < brick / 2.0;
        let wanted = if leaves_a_sliver || arrived == 1.0 {
            1.0
        } else if arrived > 0.5 && self.npu_outlasts_streaming() {
            share((self.depth / 2).next_multiple_of(BRICK_DEPTH), self.depth).max(0.5)
        } else {
            arrived.max(brick)
        };
        wanted.min((self.site.room / 2) as f64 / self.encoded.total())
    }

    /// Each further slice is what arrives during the first. None takes over half the room, unless
    /// it is as thin as can be.
    fn cut(&self) -> Option<Slices> {
        let (pass, depth, half) = (self.site.pass, self.depth, self.site.room / 2);
        let (block, thinnest) = (
            pass.blocking.output.depth,
            pass.blocking.micro.depth.max(BRICK_DEPTH),
        );
        let channels = |share: f64| (depth as f64 * share) as u64;
        let opening = self.opening_share();
        let first = (channels(opening) / thinnest * thinnest).max(BRICK_DEPTH);
        if opening >= 1.0 || first >= depth {
            return Some(Slices::whole(depth));
        }
        let arriving = channels(pass.opening_cycles(self.site.npu, first) / self.transfer);
        let further = arriving.clamp(BRICK_DEPTH, 1 << 40).next_multiple_of(block);
        let further = further.min(channels(half as f64 / self.encoded.total()));

        let rounded = |channels: u64| {
            let unit = if channels > block { block } else { thinnest };
            (channels / unit * unit).max(thinnest)
        };
        let mut slices = Slices {
            first,
            further: rounded(further),
            depth,
        };
        while slices
            .largest(&self.encoded)
            .iter()
            .any(|&bytes| bytes > half)
        {
            let halved = |channels: u64, unit| (channels / 2).next_multiple_of(unit);
            let thinner = match slices.further > slices.first.max(thinnest) {
                true => Slices {
                    further: rounded(halved(slices.further, thinnest)),
                    ..slices
                },
                false => Slices {
                    first: halved(slices.first, BRICK_DEPTH),
                    ..slices
                },
            };
            if thinner == slices {
                break;
            }
            slices = thinner;
        }
        let idle = 1.0 - share(slices.further, slices.further.next_multiple_of(block));
        let is_wasteful =
            slices.count() > 2 && idle > MOST_IDLE_DEPTH && self.npu_outlasts_streaming();
        (!is_wasteful).then_some(slices)
    }

    fn fits_beside_the_input(&self, buffer: &Buffer) -> bool {
        self.site.pass.input_bytes().saturating_add(buffer.bytes()) <= self.site.room
    }

    /// The time to read `forecast`'s input from the cache.
    fn cached_input(&self, forecast: &Forecast) -> f64 {
        self.site
            .npu
            .bus
            .read_cycles(Area::Cache, Channel::Input, forecast.input_bytes)
    }

    /// Whether a dedicated cache is better spent on this job's input, or on the next job's.
    fn yields_to_a_map(&self, buffer: &Buffer, with: &Forecast) -> bool {
        let (site, without) = (self.site, &self.unbuffered);
        let input = site.pass.input_bytes();
        let to_the_input = || {
            let cached = without
                .busy
                .max(without.reading_weights)
                .max(self.cached_input(without));
            !self.fits_beside_the_input(buffer)
                && input < self.before.room
                && cached < with.reading_input
        };
        let to_the_output = |reader: &Pass| {
            let output = reader.input_bytes();
            let all = (input + output).saturating_add(buffer.bytes());
            if reader.encoded.is_none() || output >= site.room || all <= self.before.room {
                return false;
            }
            let next = reader.unbuffered(site.npu);
            let is_starved =
                next.reading_input >= next.busy && next.reading_input > 2.0 * next.reading_weights;
            is_starved && (without.is_bound_by_the_npu() || next.reading_input > with.reading_input)
        };
        site.has_rivals && (to_the_input() || site.reader.is_some_and(to_the_output))
    }

    fn pays(&self, buffer: &Buffer, with: &Forecast) -> bool {
        let input = match self.site.has_rivals && self.fits_beside_the_input(buffer) {
            true => self.cached_input(with),
            false => with.reading_input,
        };
        let old = self
            .unbuffered
            .busy
            .max(self.unbuffered.reading_weights)
            .max(input);
        let running = with.busy + with.waiting;
        let mut new = running.max(with.reading_weights).max(input);
        if self.npu_outlasts_streaming() {
            // Short waits are overlooked, and so is some of a stream's start.
            let slices = buffer.slices.count() as f64;
            if with.waiting < START_UP_CYCLES * slices {
                new -= with.waiting;
            }
            if slices > 1.0 && new == running && self.opens_a_stream() {
                new -= slices * START_UP_CYCLES / 2.0;
            }
        }
        let is_a_detour = self.reads == 1.0 && self.transfer + with.reading_weights > old;
        // Vela compares whole cycles.
        new < old + 1.0 && !is_a_detour
    }
}

/// `part` of `whole`, and no more than all of it.
fn share(part: u64, whole: u64) -> f64 {
    (part as f64 / whole as f64).min(1.0)
}
