//! The fuzz targets: one for each format that this crate parses itself. `./x fuzz` runs them under libFuzzer.
//!
//! Each goes on to use what it has parsed, and panics when that breaks a promise. The tests run them briefly too.

mod batch;
mod handoff;
mod reply;
mod snapshot;
mod wrapper;

use crate::testing::Rig;

/// One parser under test.
pub struct Target {
    /// As `./x fuzz` takes it.
    pub name: &'static str,
    /// Tries one input.
    pub run: fn(&[u8]),
    /// Sound inputs to start from.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// Every target.
pub const TARGETS: &[Target] = &[
    Target { name: "handoff", run: handoff::run, seeds: handoff::seeds },
    Target { name: "batch", run: batch::run, seeds: batch::seeds },
    Target { name: "snapshot", run: snapshot::run, seeds: snapshot::seeds },
    Target { name: "reply", run: reply::run, seeds: reply::seeds },
    Target { name: "wrapper", run: wrapper::run, seeds: wrapper::seeds },
];

fn as_bytes(texts: &[&str]) -> Vec<Vec<u8>> {
    texts.iter().map(|text| text.as_bytes().to_vec()).collect()
}

/// A process that has loaded nothing, on a copy of another's records.
pub(crate) fn copy_of(original: &Rig) -> Rig {
    let copy = Rig::new();
    let records = original.host.world.records.borrow();
    let writes =
        records.iter().map(|(key, (value, _))| crate::api::Write { key: key.clone(), value: Some(value.clone()) });
    crate::Host::commit(&*copy.host, &[], &writes.collect::<Vec<_>>(), false).expect("nothing is expected");
    // It must not draw the ids that the original drew.
    copy.host.world.seeds.set(original.host.world.seeds.get());
    copy
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_target_keeps_its_promises_for_its_seeds_and_for_changed_ones() {
        let mut random = fastrand::Rng::with_seed(8);
        for (target, seed) in
            TARGETS.iter().flat_map(|target| (target.seeds)().into_iter().map(move |seed| (target, seed)))
        {
            (target.run)(&seed);
            for _ in 0..40 {
                let mut changed = seed.clone();
                changed[random.usize(..seed.len())] = random.u8(..);
                (target.run)(&changed);
            }
        }
    }
}
