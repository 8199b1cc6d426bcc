//! Bundles small kernels, as each unit costs a start and a copy of the helpers.
//!
//! A run of kernels that is too heavy is cut at the one whose name has the lowest hash. So sizes decide only whether
//! there is a cut, never where, and an edit leaves the bundles round its own as they were.

use super::graph::Graph;

/// The instructions past which a bundle is cut.
const HEAVIEST: usize = 4_500;
/// No cut is made that would add more than one part in this many to the work, in helpers that both sides need.
const MOST_REPEATED: usize = 4;

pub(super) fn of(graph: &Graph<'_>, clusters: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let rank = |roots: &Vec<usize>| *blake3::hash(&graph.globals[roots[0]].name_bytes()).as_bytes();
    let ranks: Vec<_> = clusters.iter().map(rank).collect();
    let weight = |run: &std::ops::Range<usize>| graph.weight(&clusters[run.clone()].concat());
    let (mut bundles, mut pending) = (Vec::new(), Vec::new());
    pending.push(0..clusters.len());
    while let Some(run) = pending.pop() {
        if let Some(cut) = (run.start + 1..run.end).min_by_key(|&index| ranks[index]) {
            let (whole, before, after) = (weight(&run), run.start..cut, cut..run.end);
            if whole > HEAVIEST && weight(&before) + weight(&after) <= whole + whole / MOST_REPEATED {
                pending.extend([after, before]);
                continue;
            }
        }
        bundles.push(clusters[run].concat());
    }
    bundles
}
