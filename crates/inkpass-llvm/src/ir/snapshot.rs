/// The iterator that views return: a copy of a list, which later edits do not disturb.
pub type Snapshot<T> = std::vec::IntoIter<T>;

pub(super) fn snapshot<T>(items: impl Iterator<Item = T>) -> Snapshot<T> {
    Vec::from_iter(items).into_iter()
}
