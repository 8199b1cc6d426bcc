//! Rust's and LLVM's passes in one pipeline.

use inkpass::inkwell::context::Context;
use inkpass::ir::Opcode;
use inkpass::*;

use crate::support::*;

const PROGRAM: &str = r#"
define internal i32 @leaf(i32 %x) {
  %slot = alloca i32
  store i32 %x, ptr %slot
  %y = load i32, ptr %slot
  ret i32 %y
}

define i32 @root(i32 %x) {
  %y = call i32 @leaf(i32 %x)
  ret i32 %y
}
"#;

/// `see` and `see-module` emit what they run on and how many instructions it has.
fn registry() -> Registry {
    let mut registry = registry_with("see", |f| {
        f.emit(format!("{}:{}", f.function().name(), f.function().instructions().len()));
        Ok(())
    });
    let see_module = |m: &mut ModuleCx| {
        m.emit(format!("module:{}", m.module().definitions().flat_map(|it| it.instructions()).count()));
        Ok(())
    };
    registry.module_pass("see-module", "Count instructions", move |_| Ok(see_module)).unwrap();
    registry
}

fn seen(outcome: &Outcome) -> String {
    outcome.results::<String>().cloned().collect::<Vec<_>>().join(" ")
}

#[test]
fn a_rust_pass_runs_in_every_nesting() {
    for (pipeline, expected) in [
        ("", ""),
        ("function()", ""),
        ("see", "leaf:4 root:2"),
        ("see,sroa,see", "leaf:4 leaf:1 root:2 root:2"),
        ("sroa,see", "leaf:1 root:2"),
        ("see-module,sroa,see", "module:6 leaf:1 root:2"),
        ("see,sroa,see-module", "leaf:4 root:2 module:3"),
        ("module(function(function(see)),module(see-module))", "leaf:4 root:2 module:6"),
        ("function<eager-inv>(see)", "leaf:4 root:2"),
        ("cgscc(inline,function(sroa,see))", "leaf:1 root:1"),
        ("cgscc(see)", "leaf:4 root:2"),
        ("inline,see", "leaf:4 root:6"),
        ("cgscc(devirt<2>(inline,sroa,see))", "leaf:1 root:1"),
        ("cgscc(fixpoint(sroa,see))", "leaf:1 leaf:1 root:2"),
        ("licm,see", "leaf:4 root:2"),
        ("see-module,default<O3>,see-module", "module:6 module:1"),
        ("verify,function(verify,see),cgscc(verify)", "leaf:4 root:2"),
    ] {
        assert_eq!(seen(&run(&registry(), pipeline, PROGRAM).1), expected, "{pipeline}");
    }
}

#[test]
fn loop_passes_run_beside_a_rust_pass_however_they_are_written() {
    let mut registry = registry_with("where", |f| {
        f.emit(instruction(f.function(), "square").block().name());
        Ok(())
    });
    registry.named_pipeline("hoist", "", "licm").unwrap();
    for pipeline in [
        "function(where,loop-mssa(licm),where)",
        "where,licm,where",
        "where,hoist,where",
        "where,loop-mssa(loop(hoist)),where",
        "function(where),loop-mssa(licm),function(where)",
    ] {
        assert_eq!(seen(&run(&registry, pipeline, LOOPS).1), "inner entry", "{pipeline}");
    }
}

#[test]
fn instcombine_that_leaves_work_for_another_round_is_no_fatal_error() {
    // That `%x` is even shows only once `%y`, further down, has become a shift.
    let ir = "define void @f(ptr %p, i32 %n) {
        entry:
          br label %loop
        loop:
          %x = phi i32 [ 0, %entry ], [ %y, %loop ]
          %next = add i32 %x, 1
          %bit = and i32 %next, 1
          store i32 %bit, ptr %p
          %triple = mul i32 %n, 3
          %y = add i32 %triple, %n
          br label %loop
        }";
    let is_folded = |pipeline| run(&Registry::new(), pipeline, ir).0.contains("store i32 1");
    assert_eq!(["instcombine", "instcombine<max-iterations=2>"].map(is_folded), [false, true]);
}

/// Erases the first unused `add`, so that a chain of them takes a round each.
fn one_at_a_time(f: &mut FunctionCx) -> Result<()> {
    f.count("rounds", 1);
    if let Some(dead) = f.function().instructions().find(|it| it.opcode() == Opcode::Add && !it.is_used()) {
        f.edit().erase(dead)?;
    }
    Ok(())
}

const CHAIN: &str =
    "define void @f(i32 %x) {\n %a = add i32 %x, 1\n %b = add i32 %a, 1\n %c = add i32 %b, 1\n ret void\n}";

#[test]
fn fixpoint_stops_when_the_ir_stands_still() {
    for pipeline in ["fixpoint(peel)", "function(fixpoint<max=4>(peel))"] {
        let (text, outcome) = run(&registry_with("peel", one_at_a_time), pipeline, CHAIN);
        assert!(!text.contains("add"), "{text}");
        assert_eq!(outcome.counters().collect::<Vec<_>>(), [("peel", "rounds", 4)]);
        assert_eq!(outcome.diagnostics(), []);
    }
}

#[test]
fn fixpoint_warns_when_it_runs_out_of_rounds() {
    let (text, outcome) = run(&registry_with("peel", one_at_a_time), "function(fixpoint<max=2>(peel))", CHAIN);
    assert_eq!(text.matches("add").count(), 1);
    snapshot!(outcome.diagnostics()[0]);
}

#[test]
fn named_pipelines_nest_in_each_other_and_in_groups() {
    let mut registry = registry();
    registry.named_pipeline("clean", "", "sroa,see").unwrap();
    registry.named_pipeline("all", "", "function(clean),see-module").unwrap();
    assert_eq!(seen(&run(&registry, "all", PROGRAM).1), "leaf:1 root:2 module:3");
    assert_eq!(seen(&run(&registry, "cgscc(inline,clean)", PROGRAM).1), "leaf:1 root:1");
}

#[test]
fn a_rust_pass_runs_at_each_extension_point() {
    use ExtensionPoint::*;
    let extended = |text: &str, point, passes: &str| {
        let mut pipeline = registry().pipeline(text).unwrap();
        pipeline.extend(point, passes)?;
        Ok::<_, Error>(seen(&run_with(&pipeline, LOOPS, &RunOptions::default())?.1))
    };
    for (text, point) in [
        ("default<O2>", PipelineStart),
        ("default<O0>", PipelineStart),
        ("default<O2>", PipelineEarlySimplification),
        ("default<O2>", OptimizerEarly),
        ("default<O2>", OptimizerLast),
        ("lto<O2>", FullLinkTimeOptimizationEarly),
        ("lto<O2>", FullLinkTimeOptimizationLast),
    ] {
        let seen = extended(text, point, "see,see-module").unwrap();
        assert!(seen.starts_with("nest:") && seen.matches("module:").count() == 1, "{point:?}: {seen}");
    }
    for point in [CgsccOptimizerLate, Peephole, ScalarOptimizerLate, VectorizerStart, VectorizerEnd] {
        if point == VectorizerEnd && !inkpass::versions::HAS_VECTORIZER_END {
            assert!(extended("default<O2>", point, "see").unwrap_err().to_string().contains("no extension point"));
            continue;
        }
        assert!(extended("default<O2>", point, "see,licm").unwrap().starts_with("nest:"), "{point:?}");
        assert_eq!(extended("default<O2>", point, "see-module").unwrap_err().kind(), ErrorKind::Usage);
    }
    let context = Context::create();
    for point in [LateLoopOptimizations, LoopOptimizerEnd] {
        let mut pipeline = registry().pipeline("default<O2>").unwrap();
        pipeline.extend_with(point, [Step::named("no-op-loop")]).unwrap();
        assert!(pipeline.expand(&context.create_module(""), &RunOptions::default()).unwrap().contains("no-op-loop"));
        for unfit in ["see", "licm"] {
            assert_eq!(pipeline.extend(point, unfit).unwrap_err().kind(), ErrorKind::Usage);
        }
    }
}

#[test]
fn steps_print_as_text_that_means_the_same() {
    let rename = Step::function_pass("shout", |f: &mut FunctionCx| {
        let function = f.function();
        Ok(f.edit().rename(function, function.name() + "!")?)
    });
    let pipeline = registry()
        .build([
            Step::cgscc([Step::named("inline"), Step::function([rename.clone()])]),
            Step::fixpoint(3, [Step::named("simplifycfg").option("bonus-inst-threshold", 2).flag("no-keep-loops")]),
            Step::function([
                Step::loops([Step::named("licm")]),
                Step::loops([Step::named("loop-unroll-full")]),
                rename,
            ]),
            Step::default_pipeline(OptLevel::Oz),
        ])
        .unwrap();
    let text = pipeline.to_string();
    snapshot!(text);
    let again = pipeline.registry().pipeline(&text).unwrap();
    assert_eq!(again.to_string(), text);
    let [first, second] = [pipeline, again].map(|it| run_with(&it, PROGRAM, &RunOptions::default()).unwrap().0);
    assert!(first.contains("@\"root!!\""), "{first}");
    assert_eq!(first, second);
}

#[test]
fn an_expanded_pipeline_parses_and_does_the_same() {
    let context = Context::create();
    let module = Source::bytes("test.ll", LOOPS).load(&context).unwrap();
    for text in ["default<O0>", "default<O2>", "default<O3>", "lto<O2>", "fixpoint<max=2>(see,see-module),licm"] {
        let pipeline = registry().pipeline(text).unwrap();
        let expanded = pipeline.expand(&module, &RunOptions::default()).unwrap();
        assert!(!expanded.contains("default<") && !expanded.contains('#'), "{expanded}");
        assert_eq!(run(&registry(), &expanded, LOOPS).0, run(&registry(), text, LOOPS).0, "{text}");
    }
}

#[test]
fn options_reach_each_use_of_a_pass_and_are_listed() {
    let mut registry = Registry::new();
    registry
        .module_pass("tell", "Emit the options", |options| {
            let given = (options.value("depth", 3_u32, "how deep")?, options.flag("loud", true, "whether to shout")?);
            Ok(move |m: &mut ModuleCx| {
                m.emit(given);
                Ok(())
            })
        })
        .unwrap();
    registry.named_pipeline("twice", "Tell twice", "tell,tell").unwrap();
    let (_, outcome) = run(&registry, "tell,tell<depth=7;no-loud>,tell< loud ; depth = 0 >", "");
    assert_eq!(outcome.results::<(u32, bool)>().copied().collect::<Vec<_>>(), [(3, true), (7, false), (0, true)]);
    assert!(!outcome.changed());
    let listing = registry.describe();
    let (ours, llvms) = listing.split_once("Module passes:").unwrap();
    assert!(llvms.contains("instcombine"));
    snapshot!(ours);
}

#[test]
fn only_a_required_pass_runs_on_optnone_functions() {
    struct Note(bool);
    impl FunctionPass for Note {
        fn run(&self, f: &mut FunctionCx) -> Result<()> {
            f.emit(format!("{}:{}", f.function().name(), self.0));
            Ok(())
        }
        fn is_required(&self) -> bool {
            self.0
        }
    }
    let steps = [Step::function_pass("optional", Note(false)), Step::function_pass("required", Note(true))];
    let ir = "define void @off() noinline optnone { ret void }\ndefine void @on() { ret void }";
    let (_, outcome) = run_with(&Registry::new().build(steps).unwrap(), ir, &RunOptions::default()).unwrap();
    assert_eq!(seen(&outcome), "off:true on:false on:true");
}

#[test]
fn a_back_ends_pass_runs_only_on_its_modules() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    let pipeline = Registry::new().pipeline("nvvm-reflect").unwrap();
    run_with(&pipeline, "target triple = \"nvptx64-nvidia-cuda\"", &RunOptions::default()).unwrap();
    let error = run_with(&pipeline, "target triple = \"amdgcn-amd-amdhsa\"", &RunOptions::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Target);
    snapshot!(error);
}

#[test]
fn a_fixpoint_goes_on_while_only_flags_or_markers_change() {
    let ir = "declare void @g()
        define void @f(i8 %x, half %y) {
          %a = mul i8 %x, %x
          %b = fneg half %y
          %c = zext i8 %a to i16
          call void @g()
          call void @g()
          ret void
        }";
    // Each round changes the first instruction that it has not changed yet.
    let registry = registry_with("promise", |f| {
        for instruction in f.function().instructions().filter(|it| !it.is_terminator()) {
            match instruction.as_call() {
                Some(call) if call.tail() == ir::Tail::None => return Ok(f.edit().set_tail(call, ir::Tail::Tail)?),
                None if instruction.flags().is_empty() => {
                    return Ok(f.edit().set_flags(instruction, ir::Flags::all())?);
                }
                _ => {}
            }
        }
        Ok(())
    });
    for pipeline in ["function(fixpoint(promise))", "fixpoint(no-op-module,function(promise))"] {
        let (after, outcome) = run(&registry, pipeline, ir);
        assert_eq!(["nuw nsw", "fast", "nneg", "tail call"].map(|it| after.matches(it).count()), [1, 1, 1, 2]);
        assert_eq!(outcome.diagnostics(), []);
    }
}

#[test]
fn a_remark_says_that_a_pass_was_skipped_on_optnone() {
    let pipeline = registry_with("optional", |_| panic!("it ran")).pipeline("optional,dce").unwrap();
    let said = |remarks| {
        let ir = "define void @f() noinline optnone { ret void }";
        let (_, outcome) = run_with(&pipeline, ir, &options(|it| it.remarks = remarks)).unwrap();
        Vec::from_iter(outcome.diagnostics().iter().map(|it| (it.function.clone().unwrap(), it.message.clone())))
    };
    let message = "`optional` did not run: the function is `optnone`, and the pass is not required";
    assert_eq!(said(true), [("f".to_owned(), message.to_owned())]);
    assert_eq!(said(false), []);
}
