//! The time that each method's vertex takes.

use super::candidate::Candidate;
use super::chip::WORKERS;
use super::{Grouping, Method};
use crate::layer::MAX_RANK;

/// The supervisor's cycles for each pair of an input and an output group of a 1x1 AMP vertex, with
/// the filling of the pipeline, but without the weights.
const AMP_PAIR: f64 = 138.0;
/// The cycles to load the weights of one engine.
const ENGINE_LOAD: f64 = 4.0;
/// The kernel positions that SLIC takes at once.
pub(super) const SLIC_WINDOW: u32 = 4;

/// A vertex's cycles, once its groups, input channels and kernel positions are known. Each figure
/// but `start` is paid for every unit of output channels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Vertex {
    pub(super) start: f64,
    /// The cycles to load weights and start workers.
    pub(super) fixed: f64,
    /// The cycles for each output position that a worker takes.
    pub(super) position: f64,
    /// The cycles for each output row that a worker starts.
    pub(super) row: f64,
}

impl Vertex {
    /// `groups` and `in_channels` are in units of the grouping.
    pub(super) fn new(
        candidate: &Candidate<'_>,
        groups: f64,
        in_channels: f64,
        taps: [f64; MAX_RANK],
    ) -> Self {
        let (constants, types) = (candidate.problem.calibration, candidate.problem.types);
        let Grouping {
            groups: group_width,
            in_channels: depth,
            out_channels: width,
        } = candidate.grouping;
        let all_taps: f64 = taps.iter().product();
        let row_taps = taps[candidate.shape.rank - 1];
        // A worker's plain arithmetic takes 8 bytes at a time.
        let vectors = |elements: u32| {
            f64::from((elements * candidate.vertex_type.bytes() as u32).div_ceil(8))
        };

        let mut start = constants.vertex_start;
        let (steps, [fixed, position, row]) = match candidate.method {
            Method::Amp { engines } => {
                let pairs = in_channels * f64::from(width / engines);
                let load = ENGINE_LOAD * f64::from(engines);
                let position = WORKERS * f64::from(types.amp_step_cycles());
                if candidate.shape.is_pointwise() {
                    start = constants.amp_start;
                    (pairs, [AMP_PAIR + load, position, 0.0])
                } else {
                    // Rows of the kernel fill the engine where the channels do not.
                    let row_steps = ceil(taps[0] / f64::from(types.amp_depth() / depth));
                    let steps = pairs * row_steps * taps[1] * taps[2];
                    (
                        steps,
                        [constants.amp_tap + load, position, constants.amp_row],
                    )
                }
            }
            Method::Slic { chains } => {
                let blocks = all_taps / row_taps * ceil(row_taps / f64::from(SLIC_WINDOW));
                let stride = candidate.shape.innermost().output.step as f64;
                let position = WORKERS * stride * f64::from(4 / chains);
                let steps = in_channels * blocks * vectors(group_width * depth);
                (steps, [constants.slic_block, position, constants.slic_row])
            }
            Method::Hmac => {
                let products = in_channels * row_taps * vectors(depth) * f64::from(width);
                let position = constants.hmac_dot + WORKERS * products;
                (all_taps / row_taps, [constants.hmac_dot, position, 0.0])
            }
            Method::Vmac => {
                let position = constants.vmac_row + WORKERS * row_taps * vectors(group_width);
                (in_channels * all_taps / row_taps, [0.0, position, 0.0])
            }
            Method::OuterProduct => {
                let position = WORKERS * candidate.vertex_type.bytes() as f64 / 8.0;
                (1.0, [constants.hmac_dot, position, 0.0])
            }
        };
        let steps = groups * steps;
        Self {
            start,
            fixed: steps * fixed,
            position: steps * position,
            row: steps * row,
        }
    }

    /// Positions and rows are dealt to the six workers, and the busiest sets the time.
    pub(super) fn cycles(&self, out_channels: f64, positions: f64, rows: f64) -> f64 {
        let work = self.position * ceil(positions / WORKERS) + self.row * ceil(rows / WORKERS);
        self.start + out_channels * (self.fixed + work)
    }
}

/// Rounds up a number that is not negative. This is the planner's hottest function, and `libm`'s
/// takes several times as long.
pub(super) fn ceil(value: f64) -> f64 {
    let whole = value as i64 as f64;
    if whole < value { whole + 1.0 } else { whole }
}
