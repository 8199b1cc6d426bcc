use inkpass::Registry;
use inkpass::ir::debug::{Encoding, Record, ScopeKind, TypeKind};
use inkpass::ir::*;

use crate::support::*;

const SOURCE: &str = "namespace shapes {
enum class Tone : long { Dark = -2, Light = 5 };
struct Base { int id; };
struct Box : Base {
  const float *corners[2][3];
  unsigned flags : 3;
  Tone tone;
  static int count;
  int sum(char, ...);
};
typedef volatile Box Alias;
static Alias first;
}
int shapes::Box::sum(char scale, ...) {
  {
    int inner = scale * first.id;
  again:
    if (--inner) goto again;
  }
  return id;
}
extern \"C\" {
void use(int *);
__attribute__((always_inline)) inline int twice(int x) { int y = x * 2; use(&y); return y; }
int outer(int n) { return twice(n); }
}";

fn variable_type<'ir>(module: Module<'ir>, name: &str) -> debug::Type<'ir> {
    module.compile_units().flat_map(|unit| unit.globals()).find(|it| it.name() == name).unwrap().ty().unwrap()
}

#[test]
fn a_module_without_debug_information_gives_nothing() {
    inspect(&clang(SOURCE, &["-O0"]), |m| {
        let module = m.module();
        assert_eq!(module.compile_units().len(), 0);
        assert!(module.globals().all(|it| it.debug_globals().len() == 0));
        for f in module.functions() {
            assert!(f.debug_subprogram().is_none() && f.debug_records().len() == 0);
            assert!(f.instructions().all(|it| it.debug_location().is_none()));
        }
        Ok(())
    });
}

#[test]
fn units_subprograms_and_globals_are_read() {
    inspect(&clang(SOURCE, &["-g", "-fdebug-compilation-dir=/work"]), |m| {
        let unit = m.module().compile_units().next().unwrap();
        assert!(unit.producer().contains("clang") && unit.describes_variables() && !unit.is_optimized());
        assert_eq!(unit.file().unwrap().path().to_str(), Some("/work/-"));

        let sum = function(m, "_ZN6shapes3Box3sumEcz").debug_subprogram().unwrap();
        assert_eq!((sum.qualified_name().as_str(), sum.line()), ("shapes::Box::sum", 14));
        assert_eq!((sum.linkage_name().as_deref(), sum.unit()), (Some("_ZN6shapes3Box3sumEcz"), Some(unit)));
        assert!(sum.is_definition() && !sum.is_local() && !sum.declaration().unwrap().is_definition());
        let ScopeKind::Type(class) = sum.parent().unwrap().kind() else { panic!("a method is in a type") };
        assert_eq!(class.parent().unwrap().kind(), ScopeKind::Namespace);
        assert_eq!(class.methods().next(), sum.declaration());

        let ty = sum.ty().unwrap();
        assert_eq!(Vec::from_iter(ty.parameters().map(|it| it.to_string())), ["Box*", "char"]);
        assert!(ty.is_variadic() && ty.result().unwrap().kind() == TypeKind::Basic(Encoding::Signed));

        let (first, expression) = m.module().global("_ZN6shapesL5firstE").unwrap().debug_globals().next().unwrap();
        assert_eq!((first.name().as_str(), first.line(), expression.elements()), ("first", 12, vec![]));
        assert!(first.is_local() && first.is_definition());
        Ok(())
    });
}

#[test]
fn types_are_read() {
    inspect(&clang(SOURCE, &["-g"]), |m| {
        let alias = variable_type(m.module(), "first");
        assert_eq!((alias.kind(), alias.bits()), (TypeKind::Typedef, Some(576)));
        assert_eq!(alias.base().unwrap().to_string(), "Box volatile");
        let class = alias.stripped().unwrap();
        let show = |it: debug::Member<'_>| format!("{} {} at {} {:?}", it.ty, it.name, it.offset, it.bit_field);
        let members =
            ["float const*[2][3] corners at 64 None", "unsigned int flags at 448 Some(3)", "Tone tone at 512 None"];
        assert_eq!(Vec::from_iter(class.members().map(show)), members);
        assert_eq!(Vec::from_iter(class.base_classes().map(show)), ["Base  at 0 None"]);
        let tone = class.members().next_back().unwrap().ty;
        assert_eq!(tone.kind(), TypeKind::Enumeration);
        assert_eq!(
            Vec::from_iter(tone.enumerators().map(|it| format!("{}={}", it.name, it.value))),
            ["Dark=-2", "Light=5"]
        );
        Ok(())
    });
}

#[test]
#[cfg_attr(feature = "before-22", ignore = "it cannot read what rustc writes")]
fn the_variants_of_an_enum_of_rust_are_read() {
    let source = "pub enum Term { Leaf(u8), Pair(u16, u32) }\n#[no_mangle] pub static TERM: Term = Term::Leaf(1);";
    inspect(&rustc(source, &["-g"]).unwrap(), |m| {
        let variants = variable_type(m.module(), "TERM").variants();
        assert_eq!(
            Vec::from_iter(variants.map(|it| (it.name, it.ty.members().len()))),
            [("Leaf".into(), 1), ("Pair".into(), 2)]
        );
        Ok(())
    });
}

#[test]
fn declares_labels_and_lexical_blocks_are_read() {
    inspect(&clang(SOURCE, &["-g"]), |m| {
        let f = function(m, "_ZN6shapes3Box3sumEcz");
        let records = Vec::from_iter(f.debug_records().map(|(record, _)| record));
        let [Record::Declare(this), Record::Declare(scale), Record::Declare(inner), Record::Label(label, at)] =
            &records[..]
        else {
            panic!("{records:?}")
        };
        assert!(this.variable.is_artificial() && !scale.variable.is_artificial());
        assert_eq!([scale, inner].map(|it| it.variable.parameter_number()), [Some(2), None]);
        assert_eq!(inner.values[0].as_instruction().unwrap().opcode(), Opcode::Alloca);
        let scope = inner.variable.scope().unwrap();
        let ScopeKind::LexicalBlock(braces) = scope.kind() else { panic!("{scope:?}") };
        assert_eq!((braces.line(), braces.column(), braces.subprogram()), (15, 3, f.debug_subprogram()));
        assert_eq!((label.name().as_str(), at.to_string().as_str()), ("again", "<stdin>:17:3"));
        Ok(())
    });
}

#[test]
fn inlined_locations_values_and_assignments_are_read() {
    inspect(&clang(SOURCE, &["-g", "-O2"]), |m| {
        let f = function(m, "outer");
        let location = call(f, "use").debug_location().unwrap();
        let frames = location.frames().map(|it| (it.subprogram().unwrap().name(), it.line()));
        assert_eq!(Vec::from_iter(frames), [("twice".into(), 24), ("outer".into(), 25)]);
        assert_eq!(Vec::from_iter(location.subprogram().unwrap().retained_variables().map(|it| it.name())), ["x", "y"]);

        let mut records = f.debug_records().map(|(record, _)| record);
        let is_parameter = |it: &Record<'_>| matches!(it, Record::Value(it) if it.variable.name() == "n");
        assert_eq!(records.find(is_parameter).unwrap().binding().unwrap().values, f.parameters().as_slice());
        let Some(Record::Assign(y, assignment)) = records.rfind(|it| matches!(it, Record::Assign(..))) else {
            panic!()
        };
        let store = f.instructions().find(|it| it.opcode() == Opcode::Store).unwrap();
        assert_eq!((y.values.first().copied(), assignment.address), (store.operand(0), store.operand(1)));
        assert_eq!(Some(assignment.id), store.metadata("DIAssignID"));
        Ok(())
    });
}

#[test]
fn a_record_that_was_read_outlives_its_block() {
    inspect(&run(&Registry::new(), "debugify", LOOPS).0, |m| {
        let f = function(m, "nest");
        let records = Vec::from_iter(f.debug_records());
        m.edit().set_terminator(block(f, "entry"), inkpass::edit::Terminator::Unreachable)?;
        m.edit().erase_unreachable_blocks(f)?;
        assert!(f.debug_records().len() < records.len());
        assert!(records.iter().all(|(it, _)| it.binding().is_some_and(|it| it.values[0].ty().is_sized())));
        Ok(())
    });
}
