//! The pipeline parser, and what it says about mistakes.

use inkpass::*;
use inkpass_tests::seeded;
use proptest::prelude::*;
use proptest::sample::select;

use crate::support::*;

fn registry() -> Registry {
    let mut registry = Registry::new();
    registry
        .function_pass("quiet-loops", "", |options| {
            options.value("min-depth", 1_u32, "the shallowest loop to clean")?;
            options.flag("strict", false, "fail on a used result")?;
            Ok(|_: &mut FunctionCx| Ok(()))
        })
        .unwrap();
    registry.module_pass("whole", "", |_| Ok(|_: &mut ModuleCx| Ok(()))).unwrap();
    let picky = |_: &mut Options| Err::<fn(&mut ModuleCx) -> Result<()>, _>(Error::new("it has no licence"));
    registry.module_pass("picky", "", picky).unwrap();
    registry.named_pipeline("tidy", "", "globaldce,sroa").unwrap();
    registry.named_pipeline("hoist", "", "licm").unwrap();
    registry
}

fn messages(pipelines: &[&str]) -> String {
    let message = |text: &&str| {
        let error = registry().pipeline(text).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Usage, "{error}");
        error.to_string()
    };
    pipelines.iter().map(message).collect::<Vec<_>>().join("\n\n")
}

#[test]
fn syntax_errors_point_at_their_place() {
    snapshot!(messages(&["function(sroa", "sroa)", "sroa,,dce", "sroa,", "sroa dce", "sroa<é", "é(a b)"]));
}

#[test]
fn an_unknown_name_gets_the_nearest() {
    snapshot!(messages(&["sroa,instcombin", "function(quiet-loop)", "functoin(sroa)", "zzzzzzzz"]));
}

#[test]
fn a_wrong_option_gets_the_nearest() {
    let _own = inkpass_tests::snapshots_of_this_llvm();
    snapshot!(messages(&[
        "quiet-loops<min-dept=2>",
        "quiet-loops<x>",
        "quiet-loops<min-depth=deep>",
        "quiet-loops<min-depth>",
        "quiet-loops<strict=1>",
        "quiet-loops<strict;no-strict>",
        "whole<x>",
        "picky",
        "sroa<preserv-cfg>",
        "dce<x>",
        "gvn<pre,memdep>",
        "default<O7>",
        "default",
        "fixpoint<max=0>(dce)",
        "function<x>(dce)",
        "devirt(inline)",
    ]));
}

#[test]
fn a_pass_in_the_wrong_place_is_refused() {
    snapshot!(messages(&[
        "function(sroa,whole)",
        "function(globaldce)",
        "function(inline)",
        "function(loop(quiet-loops))",
        "function(cgscc(inline))",
        "function(tidy)",
        "sroa(dce)",
        "whole(dce)",
        "function",
        "loop(licm)",
        "loop(loop(hoist))",
        "loop-mssa(loop-unroll-full)",
    ]));
}

#[test]
fn nesting_has_a_limit() {
    let nested = |depth| format!("{}dce{}", "function(".repeat(depth), ")".repeat(depth));
    assert!(run(&registry(), &nested(MAX_NESTING), "define void @f() {\n %x = add i8 1, 1\n ret void }").1.changed());
    for depth in [MAX_NESTING + 1, 100_000] {
        let error = registry().pipeline(&nested(depth)).unwrap_err();
        assert_eq!(error.diagnostic().message, "the pipeline nests more than 64 deep");
    }
}

#[test]
fn a_name_that_is_taken_or_unreadable_is_refused() {
    let mut registry = registry();
    let nothing = |_: &mut ModuleCx| Ok(());
    let messages = refused![
        registry.module_pass("whole", "", move |_| Ok(nothing)),
        registry.module_pass("instcombine", "", move |_| Ok(nothing)),
        registry.module_pass("fixpoint", "", move |_| Ok(nothing)),
        registry.named_pipeline("default", "", "dce"),
        registry.named_pipeline("a b", "", "dce"),
        registry.named_pipeline("", "", "dce"),
        registry.named_pipeline("itself", "", "itself"),
        registry.build([Step::module_pass("tidy", nothing)]),
        registry.build([Step::named("sroa,dce")]),
        registry.build([Step::named("sroa").flag("a>,dce<b")]),
    ];
    snapshot!(messages.join("\n"));
}

/// Whatever is accepted prints as text that parses to itself, and runs.
fn check(registry: &Registry, text: &str) -> bool {
    match registry.pipeline(text) {
        Ok(pipeline) => {
            let printed = pipeline.to_string();
            assert_eq!(registry.pipeline(&printed).unwrap().to_string(), printed);
            run_with(&pipeline, LOOPS, &RunOptions::default()).unwrap();
            true
        }
        Err(error) => {
            let snippet = error.diagnostic().snippet.as_ref().unwrap();
            assert!(snippet.text == text && text.get(snippet.span.clone()).is_some(), "{error}");
            assert!(error.to_string().starts_with("error: "));
            false
        }
    }
}

const GROUPS: [&str; 7] = ["module", "cgscc", "function", "loop", "loop-mssa", "fixpoint", "devirt<1>"];
const PASSES: [&str; 12] = [
    "sroa",
    "licm",
    "loop-rotate",
    "loop-unroll-full",
    "inline",
    "globaldce",
    "verify",
    "instcombine",
    "quiet-loops<strict>",
    "whole",
    "tidy",
    "hoist",
];

#[test]
fn any_text_is_a_pipeline_or_an_error_with_a_place() {
    let marks = ["(", ")", "<", ">", ",", ";", "=", " ", "\n", "\t", "\0", "é", "漢", "max", "3", "inkpass#0"];
    let pieces = prop::collection::vec(select([&GROUPS[..], &PASSES, &marks, &marks].concat()), 0..8);
    let registry = registry();
    let property = |pieces: Vec<&str>| {
        check(&registry, &pieces.concat());
        Ok(())
    };
    seeded(400).run(&pieces, property).unwrap();
}

#[test]
fn any_nesting_runs_or_is_refused() {
    let list = |element| prop::collection::vec(element, 1..3).prop_map(|all: Vec<String>| all.join(","));
    let element = select(&PASSES[..]).prop_map(str::to_owned).prop_recursive(3, 8, 2, move |inner| {
        (select(&GROUPS[..]), list(inner)).prop_map(|(group, inner)| format!("{group}({inner})"))
    });
    let (registry, accepted) = (registry(), std::cell::Cell::new(0));
    let property = |text: String| {
        accepted.set(accepted.get() + u32::from(check(&registry, &text)));
        Ok(())
    };
    seeded(400).run(&list(element.boxed()), property).unwrap();
    assert!((50..350).contains(&accepted.get()), "{accepted:?}");
}
