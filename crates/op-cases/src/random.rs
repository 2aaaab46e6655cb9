//! NumPy's random streams, bit for bit.

use blake2::digest::consts::U4;
use blake2::{Blake2b, Digest};
use rand_mt::Mt;
use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

/// The seed of one case's inputs, so that they depend on neither order nor worker.
pub fn case_seed(seed: i128, case: &str) -> u32 {
    let digest = Blake2b::<U4>::digest(format!("ttk-case-seed:v1:{seed}:{case}"));
    u32::from_be_bytes(digest.into())
}

/// `numpy.random.RandomState`.
#[derive(Clone, Debug)]
pub(crate) struct RandomState(Mt);

impl RandomState {
    pub(crate) fn new(seed: u32) -> Self {
        Self(Mt::new(seed))
    }

    /// A float from 0 up to 1, of 53 bits.
    pub(crate) fn unit(&mut self) -> f64 {
        let (high, low) = (self.0.next_u32() >> 5, self.0.next_u32() >> 6);
        (u64::from(high) << 26 | u64::from(low)) as f64 / (1u64 << 53) as f64
    }

    /// A standard normal value, by Box and Muller's method.
    pub(crate) fn normal(&mut self) -> f64 {
        let radius = (-2.0 * (1.0 - self.unit()).ln()).sqrt();
        radius * (std::f64::consts::TAU * self.unit()).cos()
    }

    /// `default_rng`, seeded with one draw.
    pub(crate) fn spawn(&mut self) -> Integers {
        let words = seed_sequence(self.0.next_u32()).map(u128::from);
        let join = |words: &[u128]| words[1] << 96 | words[0] << 64 | words[3] << 32 | words[2];
        Integers {
            source: Pcg64::new(join(&words[..4]), join(&words[4..])),
            spare: None,
        }
    }
}

/// `numpy.random.Generator.integers`.
pub(crate) struct Integers {
    source: Pcg64,
    spare: Option<u32>,
}

impl Integers {
    /// A number below `count`, which is from 1 to 2<sup>64</sup>, by Lemire's method.
    pub(crate) fn below(&mut self, count: u128) -> u64 {
        let bits = if count <= 1 << 32 { 32 } else { 64 };
        let biased = (1 << bits) % count;
        loop {
            let word = if bits == 32 {
                self.half().into()
            } else {
                self.source.next_u64()
            };
            let product = u128::from(word) * count;
            if product % (1 << bits) >= biased {
                return (product >> bits) as u64;
            }
        }
    }

    fn half(&mut self) -> u32 {
        self.spare.take().unwrap_or_else(|| {
            let word = self.source.next_u64();
            self.spare = Some((word >> 32) as u32);
            word as u32
        })
    }
}

/// Eight words from O'Neill's `seed_seq_fe` with a pool of four, which is NumPy's `SeedSequence`.
fn seed_sequence(seed: u32) -> [u32; 8] {
    let fold = |value: u32| value ^ value >> 16;
    let hasher = |mut key: u32, multiplier: u32| {
        move |value: u32| {
            let masked = value ^ key;
            key = key.wrapping_mul(multiplier);
            fold(masked.wrapping_mul(key))
        }
    };
    let mut absorb = hasher(0x43b0_d7e5, 0x931e_8875);
    let mut pool = [seed, 0, 0, 0].map(&mut absorb);
    for (from, to) in itertools::iproduct!(0..4, 0..4).filter(|(from, to)| from != to) {
        let stirred = absorb(pool[from]).wrapping_mul(0x4973_f715);
        pool[to] = fold(pool[to].wrapping_mul(0xca01_f9dd).wrapping_sub(stirred));
    }
    let mut emit = hasher(0x8b51_f9dd, 0x58f3_8ded);
    std::array::from_fn(|index| emit(pool[index % 4]))
}

#[cfg(test)]
mod with_data {
    use serde_json::json;

    use super::*;

    #[test]
    #[ignore = "needs the data folder"]
    fn the_streams_are_those_of_numpy() {
        for vector in test_support::data_jsonl("e2e-switches/seed-vectors.jsonl") {
            let name = vector["testcase_name"].as_str().unwrap();
            let seed = case_seed(vector["seed"].as_i64().unwrap().into(), name);
            assert_eq!(vector["case_seed"], seed);

            let mut floats = RandomState::new(seed);
            let drawn = [(); 4].map(|()| -2.0 + 4.0 * floats.unit());
            // Both go through serde_json's reading of decimals, which can be one step off.
            let drawn: serde_json::Value = json!(drawn).to_string().parse().unwrap();
            assert_eq!(vector["uniform_m2_2_first4"], drawn);

            let mut integers = RandomState::new(seed).spawn();
            let drawn = [(); 6].map(|()| integers.below(201) as i64 - 100);
            assert_eq!(vector["int32_m100_100_first6"], json!(drawn));
        }
    }
}
