//! The edits of debug information and of what a global says, with picked arguments.

use inkpass::edit::*;
use inkpass::ir::debug::{Encoding, Expression, Member};
use inkpass::ir::*;

use super::edits::Edit;
use super::picks::Picks;

const LINKAGES: [Linkage; 5] =
    [Linkage::External, Linkage::Internal, Linkage::WeakAny, Linkage::AvailableExternally, Linkage::Appending];

fn name(p: &Picks<'_>) -> &'static str {
    p.one_of(1, &["new", "new", "other", "", "a\0b", "llvm.used", "llvm.trap"])
}

fn maybe<T>(p: &Picks<'_>, value: T) -> Option<T> {
    p.one_of(2, &[true, true, false]).then_some(value)
}

/// The pool holds no alias and no `ifunc` that nothing uses.
fn global<'ir>(p: &Picks<'ir>) -> Global<'ir> {
    let all = p.module.globals();
    p.one_of(3, &[p.global, all.clone().cycle().nth(p.n).unwrap_or(p.global), all.last().unwrap_or(p.global)])
}

fn location<'ir>(p: &Picks<'ir>) -> Option<debug::Location<'ir>> {
    let (own, other) = (p.instruction.debug_location(), p.other_instruction.debug_location());
    let in_block = own.and_then(|it| it.scope()).map(|it| it.new_block(p.n as u32, 1 << 20).location(3, u32::MAX));
    let declared = p.callee.metadata("dbg").and_then(debug::LocalScope::from_node).map(|it| it.location(1, 1));
    let merged = own.zip(other).and_then(|(own, other)| own.merged_with(other));
    p.one_of(4, &[None, own, other, in_block, declared, merged, other.map(|it| it.with_inlined_at(own))])
}

fn description<'ir>(p: &Picks<'ir>) -> Result<Description<'ir>> {
    let (module, mut description) = (p.module, Description::new(name(p)).at(location(p)));
    let basic = debug::Type::basic(module, name(p), p.one_of(5, &[0, 1, 32, u64::MAX]), Encoding::Unsigned);
    description.ty = match p.n % 12 {
        0 => Some(basic),
        1 => Some(debug::Type::array(module, debug::Type::constant(module, basic), p.one_of(6, &[0, 3, u64::MAX]))),
        2 => Some(debug::Type::union(module, name(p), 64, &[Member::new("member", basic, 0)])?),
        3 => Some(debug::Type::enumeration(module, name(p), basic, &[("least", i64::MIN)])?),
        4 => Some(debug::Type::function(module, maybe(p, basic), &[basic])),
        5 => debug::Type::of(module, p.y.ty()),
        _ => None,
    };
    Ok(description)
}

fn variable<'ir>(p: &Picks<'ir>) -> Option<debug::LocalVariable<'ir>> {
    p.one_of(7, &[p.function, p.callee]).debug_records().cycle().nth(p.n)?.0.variable()
}

fn record_expression<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let words = [0, 1, 8, u64::MAX, Expression::ARGUMENT, Expression::FRAGMENT, Expression::PLUS, Expression::DEREF];
    let elements = Vec::from_iter((0..p.n % 4).map(|index| p.one_of(8 + index, &words)));
    let values = &[p.x, p.y][..p.one_of(0, &[0, 1, 1, 2])];
    editor.before(p.instruction)?.record_expression(variable(p), values, Expression::new(p.module, &elements)?)
}

/// Reads all that can be reached, which valgrind objects to if any of it was freed.
fn read(p: &Picks<'_>) {
    let it = global(p);
    std::hint::black_box((it.section(), it.comdat(), it.base_object(), it.resolver(), it.has_exact_definition()));
    std::hint::black_box((p.function.personality(), p.function.prefix_data(), p.function.garbage_collector()));
    std::hint::black_box(Vec::from_iter(it.debug_globals().map(|(it, _)| it.ty().map(|ty| ty.to_string()))));
    std::hint::black_box(location(p).map(|it| (it.to_string(), it.subprogram().map(|it| it.qualified_name()))));
    for (record, _) in p.function.debug_records() {
        std::hint::black_box((format!("{record:?}"), record.variable().and_then(|it| it.ty()).map(|it| it.members())));
    }
}

fn add_ifunc<'ir>(editor: &mut Editor<'ir>, p: &Picks<'ir>) -> Result<()> {
    let resolver = editor.add_function(p.module.free_name("pick"), p.pointer.ty().function(&[]), Linkage::Internal)?;
    // What was added stays, so a refusal from here on is not this edit's.
    if let Ok(ifunc) = editor.add_ifunc(name(p), p.callee.signature(), resolver, p.one_of(0, &LINKAGES)) {
        _ = editor.set_resolver(p.one_of(1, &[ifunc, p.global]), p.one_of(2, &[resolver, p.callee]));
    }
    Ok(())
}

/// The name of each edit, and how to make it.
pub const EDITS: &[(&str, Edit)] = &[
    ("set_dll_storage", |e, p| e.set_dll_storage(global(p), p.one_of(0, &[DllStorage::Import, DllStorage::Export]))),
    ("set_dso_local", |e, p| e.set_dso_local(global(p), p.n % 3 == 1)),
    ("set_address_significance", |e, p| e.set_address_significance(global(p), AddressSignificance::LocallyUnnamed)),
    ("set_section", |e, p| e.set_section(global(p), maybe(p, name(p)))),
    ("set_comdat", |e, p| {
        e.set_comdat(global(p), maybe(p, &Comdat::new(name(p), p.one_of(0, &[ComdatKind::Any, ComdatKind::Largest]))))
    }),
    ("set_thread_local", |e, p| e.set_thread_local(global(p), maybe(p, ThreadLocal::LocalExec))),
    ("set_externally_initialized", |e, p| e.set_externally_initialized(global(p), true)),
    ("set_read_only", |e, p| e.set_read_only(global(p), p.n % 3 == 1)),
    ("set_global_alignment", |e, p| e.set_global_alignment(global(p), maybe(p, p.one_of(0, &[0, 3, 8, 1 << 31])))),
    ("set_initializer", |e, p| e.set_initializer(global(p), maybe(p, p.of_type(global(p).value_type())))),
    ("set_personality", |e, p| e.set_personality(p.function, maybe(p, p.one_of(0, &[p.callee.into(), p.pointer])))),
    ("set_garbage_collector", |e, p| e.set_garbage_collector(p.function, maybe(p, name(p)))),
    ("set_prefix_data", |e, p| e.set_prefix_data(p.function, maybe(p, p.constant))),
    ("set_prologue_data", |e, p| e.set_prologue_data(p.callee, maybe(p, p.x))),
    ("add_function", |e, p| e.add_function(name(p), p.callee.signature(), p.one_of(0, &LINKAGES)).map(drop)),
    ("add_alias", |e, p| {
        let target = p.one_of(4, &[global(p).into(), p.function.into(), p.pointer]);
        e.add_alias(name(p), p.global.value_type(), target, p.one_of(0, &LINKAGES)).map(drop)
    }),
    ("set_aliasee", |e, p| e.set_aliasee(p.module.aliases().next_back().unwrap_or(p.global), global(p))),
    ("add_ifunc", add_ifunc),
    ("erase any global", |e, p| e.erase_global(global(p))),
    ("add_module_flag", |e, p| {
        let behavior =
            p.one_of(0, &[FlagBehavior::Warning, FlagBehavior::Require, FlagBehavior::Append, FlagBehavior::Min]);
        e.add_module_flag(behavior, name(p), p.one_of(3, &[Metadata::Value(p.constant), Metadata::Node(p.node()?)]))
    }),
    ("set_debug_location", |e, p| e.set_debug_location(p.instruction, location(p))),
    ("build at a location", |e, p| {
        let mut builder = e.before(p.instruction)?;
        builder.set_debug_location(location(p))?;
        builder.freeze(p.constant).map(drop)
    }),
    ("describe_function", |e, p| {
        let newest = p.module.definitions().next_back().unwrap_or(p.callee);
        e.describe_function(p.one_of(0, &[p.function, newest]), &description(p)?).map(drop)
    }),
    ("describe_global", |e, p| e.describe_global(global(p), &description(p)?).map(drop)),
    ("describe_parameter", |e, p| {
        e.describe_parameter(p.function.parameters().next().unwrap_or(p.x), &description(p)?).map(drop)
    }),
    ("describe_value", |e, p| e.after(p.instruction)?.describe_value(p.x, &description(p)?).map(drop)),
    ("describe_address", |e, p| e.before(p.instruction)?.describe_address(p.pointer, &description(p)?).map(drop)),
    ("describe_label", |e, p| e.at_start(p.block)?.describe_label(&description(p)?).map(drop)),
    ("record_address", |e, p| e.at_end(p.block)?.record_address(variable(p), p.pointer)),
    ("record_expression", record_expression),
    ("erase_debug_records", |e, p| e.erase_debug_records(p.instruction, |it| it.variable() != variable(p)).map(drop)),
    ("read debug information", |_, p| {
        read(p);
        Ok(())
    }),
];
