//! Spreading work on an archive's dex files over the cores.

use std::cmp::Reverse;

use rayon::iter::{ParallelBridge, ParallelIterator};

/// Fewer bytes than this, beside the largest job, are done before threads would have started.
const WORTH_THREADS: u64 = 128 << 10;

/// Maps `jobs`, keeping their order. No job can be split, so the largest are started first.
pub fn largest_first<J: Send, R: Send>(
    jobs: impl IntoIterator<Item = J>,
    bytes: impl Fn(&J) -> u64,
    run: impl Fn(J) -> R + Sync,
) -> Vec<R> {
    let mut jobs: Vec<(usize, J)> = jobs.into_iter().enumerate().collect();
    jobs.sort_by_key(|(_, job)| Reverse(bytes(job)));
    let is_small = jobs.iter().skip(1).map(|(_, job)| bytes(job)).sum::<u64>() < WORTH_THREADS;
    let run = |(position, job)| (position, run(job));
    let mut results: Vec<(usize, R)> = if is_small {
        jobs.into_iter().map(run).collect()
    } else {
        jobs.into_iter().par_bridge().map(run).collect()
    };
    results.sort_by_key(|(position, _)| *position);
    results.into_iter().map(|(_, result)| result).collect()
}
