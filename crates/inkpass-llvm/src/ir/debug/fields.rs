//! What a node of debug information says, whatever its class.

use crate::enums::DebugClass;
use crate::ffi::Str;
use crate::ir::handles::Node;
use crate::ir::metadata::Metadata;

unsafe extern "C" {
    safe fn ink_debug_class(node: Node<'_>) -> DebugClass;
    safe fn ink_debug_fields(node: Node<'_>) -> Fields<'_>;
}

/// A node may lead back to itself, and the verifier does not mind. No source nests as deep as this.
pub(super) const MOST_LAYERS: usize = 1 << 16;

const FORWARD_DECLARATION: u32 = 1 << 2;
const ARTIFICIAL: u32 = 1 << 6;
const VECTOR: u32 = 1 << 11;
const STATIC_MEMBER: u32 = 1 << 12;
const BIT_FIELD: u32 = 1 << 19;

/// What the node's class lacks is zero.
#[repr(C)]
pub(super) struct Fields<'ir> {
    pub name: Str<'ir>,
    /// Or the producer of a compile unit.
    pub linkage_name: Str<'ir>,
    pub directory: Str<'ir>,
    pub scope: Option<Node<'ir>>,
    pub file: Option<Node<'ir>>,
    pub ty: Option<Node<'ir>>,
    list: Option<Node<'ir>>,
    pub unit: Option<Node<'ir>>,
    pub declaration: Option<Node<'ir>>,
    pub inlined_at: Option<Node<'ir>>,
    pub variable: Option<Node<'ir>>,
    pub expression: Option<Node<'ir>>,
    pub bits: u64,
    pub offset: u64,
    pub tag: u32,
    pub line: u32,
    pub column: u32,
    pub alignment: u32,
    flags: u32,
    /// A type's encoding, a variable's number as a parameter, or a compile unit's emission kind.
    pub code: u32,
    pub is_definition: bool,
    pub is_local: bool,
    pub is_optimized: bool,
    pub has_variables: bool,
    pub is_unsigned: bool,
}

impl<'ir> Fields<'ir> {
    /// The entries of the node's one list, with `None` for `null`.
    pub fn entries(&self) -> impl Iterator<Item = Option<Node<'ir>>> + use<'ir> {
        self.list.into_iter().flat_map(Node::operands).map(|entry| match entry {
            Metadata::Node(node) => Some(node),
            _ => None,
        })
    }

    pub fn linkage_name(&self) -> Option<String> {
        Some(self.linkage_name.text()).filter(|name| !name.is_empty())
    }

    pub fn is_forward_declaration(&self) -> bool {
        self.flags & FORWARD_DECLARATION != 0
    }

    pub fn is_artificial(&self) -> bool {
        self.flags & ARTIFICIAL != 0
    }

    pub fn is_vector(&self) -> bool {
        self.flags & VECTOR != 0
    }

    pub fn is_static_member(&self) -> bool {
        self.flags & STATIC_MEMBER != 0
    }

    pub fn is_bit_field(&self) -> bool {
        self.flags & BIT_FIELD != 0
    }
}

impl<'ir> Node<'ir> {
    pub(super) fn debug_class(self) -> DebugClass {
        ink_debug_class(self)
    }

    pub(super) fn fields(self) -> Fields<'ir> {
        ink_debug_fields(self)
    }
}
