//! `gpu-spec-constants`: SYCL's specialization constants get their values now.
//!
//! SYCL's own tools lay them out in a buffer that its runtime fills. No other host knows that layout.

mod values;

use inkpass::edit::{Editor, Variable};
use inkpass::ir::{Call, Global, Linkage, Opcode, Slot, Value, demangle};
use inkpass::{Diagnostic, Error, ErrorKind, ModuleCx, ModulePass, Result};
use inkpass_gpu::SpecConstant;
use rustc_hash::FxHashMap;

use crate::builtins::signature::base_name;

/// Each takes an id, the address of the default, and the buffer. The id differs from one compile to the next.
const READERS: [&str; 2] = ["__sycl_getScalar2020SpecConstantValue", "__sycl_getComposite2020SpecConstantValue"];

/// With the values that the user gave, by name.
pub(crate) struct SpecConstants(pub(crate) Vec<(String, String)>);

fn usage(message: String) -> Error {
    Error::of_kind(ErrorKind::Usage, message)
}

impl ModulePass for SpecConstants {
    fn run(&self, m: &mut ModuleCx<'_>) -> Result<()> {
        let is_reader = |name: Vec<u8>| base_name(&name).is_some_and(|name| READERS.contains(&name));
        let readers = m.module().functions().filter(|it| it.is_declaration() && is_reader(it.name_bytes()));
        let mut reads = Vec::new();
        for call in readers.flat_map(|reader| reader.call_sites().rev()) {
            let default = call.arguments().nth_back(1).and_then(|it| it.strip_casts().as_global());
            let Some(default) = default.filter(|it| it.initializer().is_some()) else {
                return Err(Error::new("cannot tell which specialization constant is read here").at(call));
            };
            reads.push((call, default));
        }
        let given = self.match_names(reads.iter().map(|&(_, default)| default))?;
        let mut holders = FxHashMap::default();
        for (call, default) in reads {
            let holder = match holders.get(&default) {
                Some(&holder) => holder,
                None => fix(m, call, default, given.get(&default).copied())?,
            };
            holders.insert(default, holder);
            replace_read(m.edit(), call, holder)?;
        }
        Ok(())
    }

    fn is_required(&self) -> bool {
        true
    }

    fn changes_behaviour(&self) -> bool {
        true
    }
}

impl SpecConstants {
    /// A name may leave out its namespaces, as long as it fits only one constant.
    fn match_names<'ir>(&self, all: impl Iterator<Item = Global<'ir>>) -> Result<FxHashMap<Global<'ir>, &str>> {
        let mut known: Vec<_> = all.map(|default| (demangle(&default.name()), default)).collect();
        known.sort_by_cached_key(|(name, default)| (name.clone(), default.name()));
        known.dedup();
        let list = |some: &[&(String, Global<'ir>)]| {
            some.iter().map(|it| format!("`{}`", it.0)).collect::<Vec<_>>().join(", ")
        };
        let mut given = FxHashMap::default();
        for (name, value) in &self.0 {
            let mut fitting: Vec<_> =
                known.iter().filter(|(own, default)| own == name || default.name() == *name).collect();
            if fitting.is_empty() {
                fitting.extend(known.iter().filter(|(own, _)| own.ends_with(&format!("::{name}"))));
            }
            match fitting[..] {
                [(_, default)] => given.insert(*default, value.as_str()),
                [] if known.is_empty() => {
                    return Err(usage(format!(
                        "`{name}` is given a value, but the module reads no specialization constant"
                    )));
                }
                [] => {
                    let error = usage(format!("the module reads no specialization constant `{name}`"));
                    return Err(error.help(format!("it reads {}", list(&known.iter().collect::<Vec<_>>()))));
                }
                _ => {
                    return Err(usage(format!("`{name}` may mean {}", list(&fitting)))
                        .help("give its whole name, or its symbol"));
                }
            };
        }
        Ok(given)
    }
}

/// Settles the value of one constant, which `read` reads, and returns a variable that holds it.
fn fix<'ir>(m: &mut ModuleCx<'ir>, read: Call<'ir>, default: Global<'ir>, given: Option<&str>) -> Result<Global<'ir>> {
    let (module, name) = (m.module(), demangle(&default.name()));
    let mut value = default.initializer().unwrap_or(default.value_type().poison());
    // Only a scalar's sign is known, from the reader's template argument.
    let is_unsigned = read.callee().is_some_and(|reader| demangle(&reader.name()).starts_with("unsigned "));
    let shown = values::show(value, is_unsigned);
    match given {
        Some(text) => {
            value = values::parse(value, text).map_err(|cause| {
                usage(format!("`{text}` is no value for `{name}`: {}", cause.diagnostic().message))
                    .help(format!("its default is `{shown}`"))
            })?;
        }
        None => {
            let message = format!(
                "the specialization constant `{name}` is fixed at its default, `{shown}`: the host can no longer set it"
            );
            m.report(
                Diagnostic::warning(message)
                    .at(read)
                    .help(format!("choose its value with `--spec-constant {name}=VALUE`")),
            );
        }
    }
    m.emit(SpecConstant::new(name, values::show(value, is_unsigned), given.is_none()));
    let mut holder = Variable::defined(value);
    (holder.linkage, holder.is_constant) = (Linkage::Private, true);
    holder.address_space = default.ty().address_space().unwrap_or(0);
    holder.alignment = default.alignment().max(module.alignment_of(read.ty()));
    Ok(m.edit().add_variable(module.free_name([&default.name_bytes()[..], b".value"].concat()), &holder)?)
}

/// The ABI may return a structure as another type, or through a pointer. Reading memory gives either.
fn replace_read<'ir>(editor: &mut Editor<'ir>, read: Call<'ir>, holder: Global<'ir>) -> Result<()> {
    let module = editor.module();
    let mut at = editor.before(read)?;
    let returned = read.attributes().get(Slot::Parameter(0), "sret").and_then(|it| it.as_type());
    if let Some((ty, destination)) = returned.zip(read.arguments().next()) {
        let value = at.load(ty, holder.into())?;
        at.store(value, destination)?;
        return Ok(editor.erase(read)?);
    }
    // A `bool` is a byte in memory.
    let stored = if read.ty().int_bits() == Some(1) { module.int_type(8) } else { read.ty() };
    let value: Value<'ir> = at.load(stored, holder.into())?;
    let value = at.cast(Opcode::Trunc, value, read.ty())?;
    Ok(editor.replace(read, value)?)
}
