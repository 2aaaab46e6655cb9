//! The trace of tiles that run an AMP convolution vertex side by side.

use fastrand::Rng;

const TILES: usize = 16;
const BYTES: usize = 200_000_000;

const VERTEX: &str =
    "__vertexCode_40_.text.__runCodelet_poplin__ConvPartialnx1___half_float_true_false_8";
const VERTEX_ADDRESS: u32 = 0x4c000;
const WORKER_ADDRESS: u32 = 0x4d000;

/// The supervisor's loops, outermost first, with the most iterations that a tile gives each.
const NEST: [(&str, u32); 6] = [
    ("ConvGroupLoop", 1),
    ("InChanLoop", 4),
    ("OutChanLoop", 3),
    ("KyLoop", 3),
    ("KxLoop", 3),
    ("AmpOutGroupLoop", 2),
];

/// A trace of just over 200 MB: 16 tiles with different shares of the work and several serial
/// splits each, their lines interleaved.
pub fn trace() -> String {
    let tiles = Vec::from_iter((0..TILES).map(Tile::simulate));
    let mut lines = Vec::from_iter(tiles.iter().map(|text| text.split_inclusive('\n')));
    let mut trace = String::from("Using uniform random data\n");
    while !lines.is_empty() {
        lines.retain_mut(|tile| tile.next().map(|line| trace.push_str(line)).is_some());
    }
    trace + "Validation passed\n"
}

/// A label, its address, and an offset from it.
type Place<'a> = (&'a str, u32, u32);

struct Tile {
    number: usize,
    rng: Rng,
    cycle: u64,
    text: String,
}

impl Tile {
    fn simulate(number: usize) -> String {
        let mut tile = Self {
            number,
            rng: Rng::with_seed(number as u64),
            cycle: 0,
            text: String::new(),
        };
        let iterations = NEST.map(|(_, most)| tile.rng.u32(most.div_ceil(2)..=most));
        while tile.text.len() < BYTES / TILES {
            tile.cycle += tile.rng.u64(2000..9000);
            for offset in (0..160).step_by(4) {
                tile.plain(0, (VERTEX, VERTEX_ADDRESS, offset));
            }
            tile.run_loop(0, &iterations);
            tile.line(
                0,
                (VERTEX, VERTEX_ADDRESS, 0x800),
                "br           $m10 [ 0x0004b000 ] m",
            );
        }
        tile.text
    }

    fn run_loop(&mut self, depth: usize, iterations: &[u32]) {
        let Some(&(label, _)) = NEST.get(depth) else {
            return self.run_workers();
        };
        let head = VERTEX_ADDRESS + 0x100 + 0x40 * depth as u32;
        let end = (
            &*format!("{label}_end"),
            VERTEX_ADDRESS + 0x7f0 - 4 * depth as u32,
            0,
        );
        for left in (0..iterations[depth]).rev() {
            for offset in (0..24).step_by(4) {
                if self.rng.u8(..8) == 0 {
                    self.stall((label, head, offset), 6);
                }
                self.plain(0, (label, head, offset));
            }
            self.run_loop(depth + 1, iterations);
            self.line(
                0,
                end,
                &format!("brnzdec      $m{depth} [ {left:#010x} ], {head:#010x} m"),
            );
            // The trace stops where it has its size, as a run that was interrupted does.
            if self.text.len() >= BYTES / TILES {
                return;
            }
            if left > 0 {
                self.stall((label, head, 0), 5);
            }
        }
    }

    fn run_workers(&mut self) {
        let supervisor = |offset| ("AmpOutGroupLoop", VERTEX_ADDRESS + 0x240, offset);
        self.line(
            0,
            supervisor(24),
            "runall       $m9 [ 0x0004d000 ], $m11 [ 0x00050000 ], 0x00000000 m",
        );
        self.line(0, supervisor(28), "sync         0x00000001 m");

        let partition = |offset| ("PartitionLoop", WORKER_ADDRESS, offset);
        let body = |offset| ("Loop_start_Amp", WORKER_ADDRESS + 32, offset);
        let end = |offset| ("Loop_end_Amp", WORKER_ADDRESS + 64, offset);
        for left in (0..self.rng.u32(1..=2)).rev() {
            for offset in (0..28).step_by(4) {
                (1..=6).for_each(|worker| self.plain(worker, partition(offset)));
            }
            let times = self.rng.u32(1..=6);
            self.each_worker(
                partition(28),
                &format!("rpt          $m3 [ {times:#010x} ], 0x00000018 m"),
            );
            for offset in (0..times).flat_map(|_| (0..32).step_by(8)) {
                for worker in 1..=6 {
                    self.line(
                        worker,
                        body(offset),
                        "ld2xst64pace $a0:3, $a4:5, $m0:1+=, $m15, 0x00000000 m",
                    );
                    self.cycle -= 1;
                    self.line(
                        worker,
                        body(offset + 4),
                        "f16v4sisoamp $a4:5, $a0:1, $a2:3, 0x00000000 a",
                    );
                }
            }
            self.each_worker(
                end(0),
                &format!("brnzdec      $m4 [ {left:#010x} ], {WORKER_ADDRESS:#010x} m"),
            );
        }
        self.each_worker(end(4), "exitz        $m15 [ 0x00000000 ] m");
        self.stall(supervisor(32), 6);
    }

    fn each_worker(&mut self, place: Place<'_>, instruction: &str) {
        (1..=6).for_each(|worker| self.line(worker, place, instruction));
    }

    fn stall(&mut self, place: Place<'_>, cycles: usize) {
        (0..cycles).for_each(|_| self.line(0, place, "-  m"));
    }

    fn plain(&mut self, context: u8, place: Place<'_>) {
        let mnemonic = ["add", "ld32", "shl", "ldz16", "and", "sub", "st32"][place.2 as usize % 7];
        let [left, right] = [(); 2].map(|()| {
            format!(
                "$m{} [ {:#010x} ]",
                self.rng.u8(..12),
                self.rng.u32(..0x60000)
            )
        });
        self.line(
            context,
            place,
            &format!("{mnemonic:<12} {left}, {right}, 0x00000004 m"),
        );
    }

    fn line(&mut self, context: u8, (label, base, offset): Place<'_>, instruction: &str) {
        self.cycle += 1;
        let (tile, cycle, address) = (self.number, self.cycle, base + offset);
        let opcode = Rng::with_seed(address.into()).u32(..);
        self.text += &format!(
            "t[{tile}.{context}]: {address:#010x} ({opcode:#010x}): {label} + {offset:3}:   \
             {instruction} @ {cycle}\n"
        );
    }
}
