//! The value that a variable has at a point. LLVM's updater knows only blocks, so the order within one is seen to here.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use crate::ir::{Block, Instruction, Value};

#[derive(Clone, Copy)]
pub(super) enum Point<'ir> {
    Before(Instruction<'ir>),
    End(Block<'ir>),
}

/// The variable's value at the end of a block.
#[repr(C)]
struct Definition<'ir>(Block<'ir>, Value<'ir>);

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Question<'ir> {
    block: Block<'ir>,
    is_at_end: bool,
}

enum Answer<'ir> {
    Known(Value<'ir>),
    /// The index of a question.
    Asked(usize),
}

unsafe extern "C" {
    fn ink_reaching_values<'ir>(
        model: Value<'ir>,
        definitions: *const Definition<'ir>,
        defined: usize,
        questions: *const Question<'ir>,
        answers: *mut Value<'ir>,
        asked: usize,
    );
}

fn order<'ir>(a: Instruction<'ir>, b: Instruction<'ir>) -> Ordering {
    b.comes_before(a).cmp(&a.comes_before(b))
}

/// The value at each of `points`, for which it adds phis.
///
/// # Safety
/// All is live and of one function. The values have one type, which a phi can have.
pub(super) unsafe fn reaching_values<'ir>(
    initial: Value<'ir>,
    assignments: &[(Instruction<'ir>, Value<'ir>)],
    points: &[Point<'ir>],
) -> Vec<Value<'ir>> {
    let Some(&(first, model)) = assignments.first() else { return vec![initial; points.len()] };
    let entry = first.function().entry();
    let mut by_block = FxHashMap::<_, Vec<_>>::default();
    for &(place, value) in assignments {
        by_block.entry(place.block()).or_default().push((place, value));
    }
    let mut definitions = Vec::new();
    for (&block, all) in &mut by_block {
        all.sort_by(|a, b| order(a.0, b.0));
        definitions.extend(all.last().map(|last| Definition(block, last.1)));
    }
    definitions.extend(entry.filter(|it| !by_block.contains_key(it)).map(|entry| Definition(entry, initial)));

    let (mut questions, mut indices) = (Vec::new(), FxHashMap::default());
    let mut ask = |block, is_at_end| {
        let question = Question { block, is_at_end };
        Answer::Asked(*indices.entry(question).or_insert_with(|| {
            questions.push(question);
            questions.len() - 1
        }))
    };
    let mut answers = Vec::new();
    for &point in points {
        answers.push(match point {
            Point::End(block) => ask(block, true),
            Point::Before(place) => {
                let all = by_block.get(&place.block()).map_or(&[][..], Vec::as_slice);
                match all[..all.partition_point(|it| it.0.comes_before(place))].last() {
                    Some(&(_, value)) => Answer::Known(value),
                    None if entry == Some(place.block()) => Answer::Known(initial),
                    None => ask(place.block(), false),
                }
            }
        });
    }

    let mut found = vec![initial; questions.len()];
    // SAFETY: the caller's promise, and there is room for each answer.
    unsafe {
        let (defined, asked) = (definitions.len(), questions.len());
        ink_reaching_values(model, definitions.as_ptr(), defined, questions.as_ptr(), found.as_mut_ptr(), asked);
    }
    let value_of = |answer| match answer {
        Answer::Known(value) => value,
        Answer::Asked(index) => found[index],
    };
    answers.into_iter().map(value_of).collect()
}
