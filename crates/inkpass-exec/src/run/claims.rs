//! Which accesses each byte has had, to find a run that breaks what their tags promise.

use rustc_hash::FxHashMap;

use super::page::PAGE;
use crate::program::aliasing::Tag;
use crate::value::{ObjectId, Result, Stop};

/// A tag, and whether the access writes.
type Claim<'p> = (&'p Tag, bool);

#[derive(Default)]
pub(crate) struct Claims<'p> {
    /// For each byte, its place in `histories`, counted from 1; 0 if it has had no access.
    pages: FxHashMap<(ObjectId, u64), [u32; PAGE as usize]>,
    histories: Vec<Vec<Claim<'p>>>,
    next: FxHashMap<(u32, u64, bool), u32>,
}

impl<'p> Claims<'p> {
    pub(crate) fn add(&mut self, object: ObjectId, start: u64, length: u64, (tag, writes): Claim<'p>) -> Result<()> {
        if tag.identity == 0 && !writes {
            return Ok(());
        }
        let (mut at, mut last) = (start, None);
        while at < start + length {
            let end = (start + length).min((at / PAGE + 1) * PAGE);
            let page = self.pages.entry((object, at / PAGE)).or_default();
            for state in &mut page[(at % PAGE) as usize..][..(end - at) as usize] {
                let new = match last.filter(|&(old, _)| old == *state) {
                    Some((_, new)) => new,
                    None => follow(&mut self.histories, &mut self.next, *state, (tag, writes))?,
                };
                last = Some((std::mem::replace(state, new), new));
            }
            at = end;
        }
        Ok(())
    }

    /// An object whose lifetime starts again has no past.
    pub(crate) fn forget(&mut self, object: ObjectId, size: u64) {
        for page in 0..size.div_ceil(PAGE) {
            self.pages.remove(&(object, page));
        }
    }
}

fn follow<'p>(
    histories: &mut Vec<Vec<Claim<'p>>>,
    next: &mut FxHashMap<(u32, u64, bool), u32>,
    state: u32,
    (tag, writes): Claim<'p>,
) -> Result<u32> {
    if let Some(&known) = next.get(&(state, tag.identity, writes)) {
        return Ok(known);
    }
    let mut history = state.checked_sub(1).map(|index| histories[index as usize].clone()).unwrap_or_default();
    if history.iter().any(|&(other, wrote)| (writes || wrote) && tag.excludes(other)) {
        return Err(Stop::Undefined("two accesses overlap against their `!tbaa` or `!noalias`"));
    }
    let mut new = state;
    if !history.iter().any(|&(other, wrote)| other.identity == tag.identity && wrote >= writes) {
        history.push((tag, writes));
        histories.push(history);
        new = histories.len() as u32;
    }
    Ok(*next.entry((state, tag.identity, writes)).or_insert(new))
}
