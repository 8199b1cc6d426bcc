//! Which work-items have touched each byte since they last met, to find a data race.

use rustc_hash::FxHashMap;

use super::page::PAGE;
use crate::value::{ObjectId, Result, Stop};

/// In a [`Moment`] that stands for accesses by several.
const SEVERAL: u16 = u16::MAX;

/// Who makes an access, and after how many barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Moment {
    pub(super) group: u16,
    pub(super) sub_group: u16,
    pub(super) item: u16,
    pub(super) barriers: u32,
    pub(super) sub_group_barriers: u32,
}

impl Moment {
    fn happens_before(self, later: Self) -> bool {
        let in_sub_group = self.sub_group_barriers < later.sub_group_barriers || self.item == later.item;
        self.group == later.group
            && (self.barriers < later.barriers || (self.sub_group == later.sub_group && in_sub_group))
    }

    /// A moment that happens before only what both do.
    fn join(self, later: Self) -> Self {
        if self.happens_before(later) {
            return later;
        }
        let common = |first, second| if first == second { first } else { SEVERAL };
        let (group, sub_group) = (common(self.group, later.group), common(self.sub_group, later.sub_group));
        Self { group, sub_group, item: SEVERAL, ..later }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Touch {
    Read,
    Write,
    Atomic,
}

/// The latest accesses to a byte, for each kind of [`Touch`].
type History = [Option<Moment>; 3];

#[derive(Default)]
pub(super) struct Races(FxHashMap<(ObjectId, u64), Box<[History; PAGE as usize]>>);

impl Races {
    pub(super) fn add(&mut self, object: ObjectId, start: u64, length: u64, touch: Touch, now: Moment) -> Result<()> {
        let mut at = start;
        while at < start + length {
            let end = (start + length).min((at / PAGE + 1) * PAGE);
            let page = self.0.entry((object, at / PAGE)).or_default();
            for history in &mut page[(at % PAGE) as usize..][..(end - at) as usize] {
                for (kind, earlier) in history.iter().enumerate() {
                    let conflicts = touch == Touch::Write || kind != touch as usize;
                    if conflicts && earlier.is_some_and(|it| !it.happens_before(now)) {
                        return Err(Stop::Undefined("a data race between work-items"));
                    }
                }
                let own = &mut history[touch as usize];
                *own = Some(own.map_or(now, |it| it.join(now)));
            }
            at = end;
        }
        Ok(())
    }

    /// The next group has other memory in the place of these objects.
    pub(super) fn forget(&mut self, objects: &[ObjectId]) {
        self.0.retain(|(object, _), _| !objects.contains(object));
    }
}
