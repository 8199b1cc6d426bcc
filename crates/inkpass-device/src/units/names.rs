//! Names for a unit's internal globals that do not depend on the rest of the module.
//!
//! LLVM tells namesakes apart by a number, which it counts up through the whole module.

use inkpass::ir::{Global, Linkage, Module};
use inkpass_gpu::TWIN_SUFFIX;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::gpu::Vendor;

pub(super) fn stable<'ir>(
    module: Module<'ir>,
    vendor: Vendor,
    globals: &[Global<'ir>],
    pinned: &FxHashSet<Global<'ir>>,
) -> Vec<(Global<'ir>, Vec<u8>)> {
    let stems: Vec<_> = globals
        .iter()
        .map(|&global| without_number(module, vendor, global).filter(|_| !pinned.contains(&global)))
        .collect();
    let kept = globals.iter().zip(&stems).filter(|(_, stem)| stem.is_none());
    let mut taken: FxHashSet<_> = kept.map(|(global, _)| global.name_bytes()).collect();
    let mut counts = FxHashMap::default();
    let mut named = Vec::new();
    for (&global, stem) in globals.iter().zip(stems) {
        let Some(stem) = stem else {
            named.push((global, global.name_bytes()));
            continue;
        };
        // It keeps a number, so that it takes no name that means something to LLVM.
        let count: &mut u64 = counts.entry(stem.clone()).or_default();
        loop {
            *count += 1;
            let name = [&stem[..], format!(".{count}").as_bytes()].concat();
            if taken.insert(name.clone()) {
                named.push((global, name));
                break;
            }
        }
    }
    named
}

/// The name of an internal global less the number that LLVM has added to it, if it has.
fn without_number<'ir>(module: Module<'ir>, vendor: Vendor, global: Global<'ir>) -> Option<Vec<u8>> {
    let name = Some(global.name_bytes()).filter(|_| global.is_local())?;
    let numbered = name.strip_suffix(TWIN_SUFFIX.as_bytes()).unwrap_or(&name);
    let shortest = numbered.iter().rposition(|&byte| !byte.is_ascii_digit() && byte != b'.')? + 1;
    let is_stem = |&end: &usize| match numbered[end] {
        b'.' => true,
        // On NVPTX no dot comes before the number.
        _ if vendor == Vendor::Nvidia => {
            global.linkage() == Linkage::Private || module.global(&numbered[..end]).is_some()
        }
        _ => false,
    };
    let is_private = global.linkage() == Linkage::Private;
    // Whether a private constant has a number at all is chance too.
    let end = (shortest..numbered.len()).find(is_stem).or(is_private.then_some(numbered.len()))?;
    Some([&numbered[..end], &name[numbered.len()..]].concat())
}
