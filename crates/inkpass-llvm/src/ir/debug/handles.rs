//! The handle types. Each is a [`Node`] of one of LLVM's classes, and lives as long as the context does.

use crate::enums::DebugClass;
use crate::ir::handles::Node;

/// Declares a handle to a node of one of `$classes`, which is a narrower kind of each of `$base` and `$above`.
macro_rules! debug_handle {
    ($(#[$doc:meta])* $name:ident: $base:ident $(, $above:ident)* = $($class:ident)|+) => {
        $(#[$doc])*
        #[repr(transparent)]
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name<'ir>($base<'ir>);

        impl<'ir> $name<'ir> {
            /// The node as this kind of debug information, if it is one.
            pub fn from_node(node: Node<'ir>) -> Option<Self> {
                if !matches!(node.debug_class(), $(DebugClass::$class)|+) {
                    return None;
                }
                // SAFETY: each handle is a transparent wrapper of a node, which has the class.
                Some(unsafe { std::mem::transmute::<Node<'ir>, Self>(node) })
            }
        }

        impl<'ir> std::ops::Deref for $name<'ir> {
            type Target = $base<'ir>;
            fn deref(&self) -> &$base<'ir> {
                &self.0
            }
        }

        impl<'ir> From<$name<'ir>> for $base<'ir> {
            fn from(handle: $name<'ir>) -> Self {
                handle.0
            }
        }

        $(impl<'ir> From<$name<'ir>> for $above<'ir> {
            fn from(handle: $name<'ir>) -> Self {
                handle.0.into()
            }
        })*

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                let fields = self.fields();
                write!(f, "{}({:?}, line {})", stringify!($name), fields.name.text(), fields.line)
            }
        }
    };
}

debug_handle! {
    /// A place in the source, and the calls through which it was inlined: a `DILocation`.
    Location: Node = Location
}

debug_handle! {
    /// Anything that a name can be declared in: a `DIScope`.
    Scope: Node = File | CompileUnit | Subprogram | LexicalBlock | Namespace | Type | OtherScope
}

debug_handle! {
    /// A source file: a `DIFile`.
    File: Scope, Node = File
}

debug_handle! {
    /// What one run of a compiler read: a `DICompileUnit`.
    CompileUnit: Scope, Node = CompileUnit
}

debug_handle! {
    /// A scope that holds code, which is a subprogram or a lexical block: a `DILocalScope`.
    LocalScope: Scope, Node = Subprogram | LexicalBlock
}

debug_handle! {
    /// A function of the source: a `DISubprogram`.
    Subprogram: LocalScope, Scope, Node = Subprogram
}

debug_handle! {
    /// A pair of braces in a function, or a part of one that comes from another file: a `DILexicalBlockBase`.
    LexicalBlock: LocalScope, Scope, Node = LexicalBlock
}

debug_handle! {
    /// A type of the source: a `DIType`. Where one is optional, `None` is `void`.
    Type: Scope, Node = Type
}

debug_handle! {
    /// A local variable or parameter of the source: a `DILocalVariable`.
    LocalVariable: Node = LocalVariable
}

debug_handle! {
    /// A global or static variable of the source: a `DIGlobalVariable`.
    GlobalVariable: Node = GlobalVariable
}

debug_handle! {
    /// A label of the source: a `DILabel`.
    Label: Node = Label
}

debug_handle! {
    /// How a debugger computes a variable from values of the IR: a `DIExpression`.
    Expression: Node = Expression
}
