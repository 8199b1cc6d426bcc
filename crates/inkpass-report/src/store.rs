//! What the page holds, in compressed chunks that its script opens on demand.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

use crate::bounds::{self, Spent};
use crate::json::to_json;

/// Small enough to open at once, and large enough to compress well.
const CHUNK_BYTES: usize = 400_000;
const COMPRESSION: u8 = 5;

/// Where an item goes. The earlier ones get their room first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Shelf {
    /// Never left out.
    Essential,
    Warnings,
    Index,
    MissedRemarks,
    RustDiffs,
    Results,
    OtherRemarks,
    LlvmDiffs,
}

/// The limit of each shelf.
const ROOM: [usize; 8] = [
    usize::MAX,
    bounds::WARNINGS,
    bounds::INDEX,
    bounds::MISSED_REMARKS,
    bounds::PAGE,
    bounds::PAGE,
    bounds::OTHER_REMARKS,
    bounds::PAGE,
];

/// An item's place on its shelf, times the number of shelves, plus its shelf.
pub(crate) type ItemId = usize;

#[derive(Default)]
struct Chunk {
    first: usize,
    count: usize,
    /// The items as JSON, with commas between them.
    items: String,
}

#[derive(Default)]
pub(crate) struct Store {
    shelves: [Vec<Chunk>; ROOM.len()],
}

impl Store {
    pub(crate) fn add(&mut self, shelf: Shelf, item: &impl Serialize) -> ItemId {
        let chunks = &mut self.shelves[shelf as usize];
        let place = chunks.last().map_or(0, |chunk| chunk.first + chunk.count);
        match chunks.last_mut().filter(|chunk| chunk.items.len() < CHUNK_BYTES) {
            Some(chunk) => {
                chunk.items.extend([",", &to_json(item)]);
                chunk.count += 1;
            }
            None => chunks.push(Chunk { first: place, count: 1, items: to_json(item) }),
        }
        place * ROOM.len() + shelf as usize
    }

    /// As JSON: for each shelf the chunks that fit, each as its first place, its count and its items.
    pub(crate) fn pack(&self) -> String {
        let is_plain = self.shelves.iter().flatten().map(|chunk| chunk.items.len()).sum::<usize>() < bounds::PLAIN_PAGE;
        let (mut shelves, mut page) = (Vec::new(), Spent::default());
        for (chunks, room) in self.shelves.iter().zip(ROOM) {
            let (mut kept, mut shelf) = (Vec::new(), Spent::default());
            for Chunk { first, count, items } in chunks {
                let mut items = format!("[{items}]");
                if !is_plain {
                    let compressed = miniz_oxide::deflate::compress_to_vec(items.as_bytes(), COMPRESSION);
                    items = format!("\"{}\"", STANDARD.encode(compressed));
                }
                let packed = format!("[{first},{count},{items}]");
                let fits = shelf.take(packed.len(), room) && page.take(packed.len() + 1, bounds::PAGE);
                if !fits && room != usize::MAX {
                    break;
                }
                kept.push(packed);
            }
            shelves.push(format!("[{}]", kept.join(",")));
        }
        format!("[{}]", shelves.join(","))
    }
}
