//! The promises that two accesses do not overlap: `!tbaa`, `!alias.scope` with `!noalias`, and `!invariant.load`.

use std::hash::{Hash, Hasher};
use std::rc::Rc;

use inkpass_llvm::ir::{Metadata, Node, Value};
use rustc_hash::FxHashMap;

use super::shape::MOST_NESTING;
use crate::value::digest;

/// A type of the source language. A scalar's one field is its parent.
#[derive(Debug)]
struct SourceType {
    identity: u64,
    fields: Vec<(u64, Rc<SourceType>)>,
}

/// An access to a field of the type `leaf`, at `offset` in an object of the type `base`.
#[derive(Debug)]
struct Path {
    base: Rc<SourceType>,
    leaf: Rc<SourceType>,
    offset: u64,
}

/// What one instruction promises.
#[derive(Debug, Default)]
pub(crate) struct Tag {
    /// The same for equal tags, and 0 for one that promises nothing.
    pub(crate) identity: u64,
    path: Option<Path>,
    scopes: Vec<u64>,
    excluded_scopes: Vec<u64>,
    is_invariant: bool,
    /// What `!tbaa.struct` says of a copy: the offset, size and tag of each field.
    pub(crate) fields: Vec<(u64, u64, Rc<Tag>)>,
}

impl Hash for Tag {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Scopes go by their addresses, which say nothing from one module to another.
        (self.path.as_ref().map(Path::identity), self.scopes.len(), self.excluded_scopes.len(), self.is_invariant)
            .hash(state);
        self.fields.hash(state);
    }
}

impl Path {
    fn identity(&self) -> (u64, u64, u64) {
        (self.base.identity, self.leaf.identity, self.offset)
    }

    /// Whether what `inner` accesses may be part of what this does.
    fn may_hold(&self, inner: &Self) -> bool {
        // An access to a plain scalar may be one to any type below it, as `char` is above all.
        let mut parents = std::iter::successors(Some(&inner.leaf), |it| it.fields.first().map(|field| &field.1));
        if self.base.identity == self.leaf.identity && parents.any(|it| it.identity == self.leaf.identity) {
            return true;
        }
        let (mut at, mut offset) = (&self.base, self.offset);
        while at.identity != inner.base.identity {
            let Some((start, field)) = at.fields.iter().rfind(|field| field.0 <= offset) else { return false };
            (at, offset) = (field, offset - start);
        }
        offset == inner.offset || at.identity == self.leaf.identity
    }
}

impl Tag {
    /// Whether LLVM may assume that the two never touch one byte, if either writes it.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        let by_scope = |a: &Self, b: &Self| a.scopes.iter().any(|scope| b.excluded_scopes.contains(scope));
        let by_type =
            self.path.as_ref().zip(other.path.as_ref()).is_some_and(|(a, b)| !a.may_hold(b) && !b.may_hold(a));
        by_type || by_scope(self, other) || by_scope(other, self) || self.is_invariant || other.is_invariant
    }
}

/// `!tbaa`, `!alias.scope` and `!noalias`; whether it is invariant; and `!tbaa.struct`.
type Attached<'ir> = ([Option<Node<'ir>>; 3], bool, Option<Node<'ir>>);

#[derive(Default)]
pub(super) struct Tags<'ir> {
    types: FxHashMap<Node<'ir>, Rc<SourceType>>,
    tags: FxHashMap<Attached<'ir>, Rc<Tag>>,
}

impl<'ir> Tags<'ir> {
    /// The tag of an instruction that has these attachments.
    pub(super) fn of(&mut self, attachments: &[(String, Node<'ir>)]) -> Rc<Tag> {
        let find = |kind: &str| attachments.iter().find(|it| it.0 == kind).map(|it| it.1);
        let is_marked = find("invariant.load").or(find("invariant.group")).is_some();
        let key = (["tbaa", "alias.scope", "noalias"].map(find), is_marked, find("tbaa.struct"));
        if let Some(known) = self.tags.get(&key) {
            return known.clone();
        }
        let [typed, scopes, excluded] = key.0.map(|node| node.map(Node::operands).unwrap_or_default());
        let identities = |list: &[Metadata<'_, 'ir>]| list.iter().filter_map(node).map(digest).collect();
        let tag = Rc::new(Tag {
            identity: if key.0 == [None; 3] && !is_marked { 0 } else { digest((key.0, is_marked)) },
            path: self.path(typed.as_slice()),
            scopes: identities(scopes.as_slice()),
            excluded_scopes: identities(excluded.as_slice()),
            is_invariant: is_marked || matches!(typed.as_slice(), [_, _, _, flag] if number(flag) == Some(1)),
            fields: key.2.map(|it| self.fields(it)).unwrap_or_default(),
        });
        self.tags.entry(key).or_insert(tag).clone()
    }

    fn fields(&mut self, list: Node<'ir>) -> Vec<(u64, u64, Rc<Tag>)> {
        let mut fields = Vec::new();
        for field in list.operands().as_slice().chunks_exact(3) {
            if let (Some(offset), Some(size), Some(typed)) = (number(&field[0]), number(&field[1]), node(&field[2])) {
                fields.push((offset, size, self.of(&[("tbaa".to_owned(), typed)])));
            }
        }
        fields
    }

    fn path(&mut self, operands: &[Metadata<'_, 'ir>]) -> Option<Path> {
        let [base, leaf, offset, ..] = operands else { return None };
        Some(Path {
            base: self.source_type(node(base)?, 0),
            leaf: self.source_type(node(leaf)?, 0),
            offset: number(offset)?,
        })
    }

    fn source_type(&mut self, of: Node<'ir>, depth: usize) -> Rc<SourceType> {
        if let Some(known) = self.types.get(&of) {
            return known.clone();
        }
        let (operands, mut fields) = (of.operands(), Vec::new());
        let name = match operands.as_slice().first() {
            Some(Metadata::String(name)) => *name,
            _ => &[],
        };
        for field in operands.as_slice().get(1..).filter(|_| depth < MOST_NESTING).unwrap_or_default().chunks(2) {
            if let Some(ty) = node(&field[0]) {
                fields.push((field.get(1).and_then(number).unwrap_or(0), self.source_type(ty, depth + 1)));
            }
        }
        let identity = digest((name, Vec::from_iter(fields.iter().map(|(offset, ty)| (offset, ty.identity)))));
        self.types.entry(of).or_insert(Rc::new(SourceType { identity, fields })).clone()
    }
}

fn node<'ir>(operand: &Metadata<'_, 'ir>) -> Option<Node<'ir>> {
    match *operand {
        Metadata::Node(node) => Some(node),
        _ => None,
    }
}

pub(super) fn value<'ir>(operand: &Metadata<'_, 'ir>) -> Option<Value<'ir>> {
    match *operand {
        Metadata::Value(value) => Some(value),
        _ => None,
    }
}

pub(super) fn number(operand: &Metadata<'_, '_>) -> Option<u64> {
    value(operand)?.as_u64()
}
