//! What each built-in analysis says.

use inkpass::analysis::*;

use crate::support::*;

const CALLS: &str = r#"
@table = global ptr @pointed_at
@llvm.used = appending global [1 x ptr] [ptr @even]
@other_name = alias void (), ptr @odd

declare void @external()

define void @main(ptr %unknown) {
  call void @even()
  call void @even()
  call void %unknown()
  call void asm "", ""()
  ret void
}
define void @even() {
  call void @other_name()
  ret void
}
define void @odd() {
  call void @even()
  call void @external()
  ret void
}
define void @pointed_at() {
  call void @pointed_at()
  ret void
}
"#;

#[test]
fn the_call_graph_follows_aliases_and_puts_callees_first() {
    inspect(CALLS, |m| {
        let graph = m.module_analysis::<CallGraph>();
        assert_eq!(names(graph.callees(function(m, "main"))), "even");
        assert_eq!(names(graph.callees(function(m, "odd"))), "external even");
        assert_eq!(names(graph.callers(function(m, "odd"))), "even");
        assert_eq!(names(graph.address_taken()), "pointed_at");
        assert_eq!(names(graph.indirect_calls().into_iter().map(|it| it.called_value())), "unknown");
        let mut components: Vec<_> = graph.components().into_iter().map(names).collect();
        components.retain(|it| it != "pointed_at");
        assert_eq!(components, ["external", "even odd", "main"]);
        Ok(())
    });
}

#[test]
fn a_long_chain_of_calls_does_not_overflow_the_stack() {
    let link = |i: u32| format!("define void @f{i}() {{\n call void @f{}()\n ret void\n}}\n", (i + 1) % 20_000);
    inspect(&(0..20_000).map(link).collect::<String>(), |m| {
        assert_eq!(m.module_analysis::<CallGraph>().components().len(), 1);
        Ok(())
    });
}

const DIAMOND: &str = r#"
define i32 @f(i8 %byte, i64 %wide, i128 %huge, ptr %p) {
entry:
  %x = zext i8 %byte to i32
  %is_small = icmp ult i32 %x, 10
  br i1 %is_small, label %small, label %large
large:
  %twice = shl i32 %x, 1
  br label %join
small:
  br label %join
dead:
  br label %join
join:
  ret i32 %x
}
"#;

#[test]
fn the_cfg_and_both_dominator_trees_describe_a_diamond() {
    inspect(DIAMOND, |m| {
        let f = function(m, "f");
        let [entry, small, large, dead, join] = ["entry", "small", "large", "dead", "join"].map(|it| block(f, it));
        let cfg = m.analysis_of::<Cfg>(f);
        assert_eq!((cfg.graph().node_count(), cfg.graph().edge_count()), (5, 5));
        let order = cfg.reverse_post_order();
        assert_eq!((order.len(), order[0], order[3]), (4, entry, join));

        let dominators = m.analysis_of::<Dominators>(f);
        assert!(dominators.dominates(entry, join) && !dominators.dominates(small, join));
        assert_eq!([join, entry, dead].map(|it| dominators.parent(it)), [Some(entry), None, None]);
        assert!(dominators.is_reachable(large) && !dominators.is_reachable(dead));
        let available = ["byte", "x", "twice"].map(|it| dominators.is_available(value(f, it), end_of(f, "join")));
        assert_eq!(available, [true, true, false]);

        let post = m.analysis_of::<PostDominators>(f);
        assert!(post.post_dominates(join, entry) && !post.post_dominates(small, entry));
        assert_eq!([entry, join].map(|it| post.parent(it)), [Some(join), None]);
        Ok(())
    });
}

#[test]
fn ranges_use_the_branches_that_lead_to_a_place() {
    inspect(DIAMOND, |m| {
        let f = function(m, "f");
        let at = |name, place| m.analysis_of::<Ranges>(f).at(value(f, name), end_of(f, place));
        assert_eq!(at("x", "small"), Some(Bounds { signed: 0..=9, unsigned: 0..=9 }));
        assert_eq!(at("x", "large").unwrap().unsigned, 10..=255);
        assert_eq!(at("byte", "entry"), Some(Bounds { signed: -128..=127, unsigned: 0..=255 }));
        assert_eq!(at("wide", "dead").unwrap().unsigned, 0..=u64::MAX);
        assert_eq!([at("huge", "entry"), at("p", "entry")], [None, None]);
        Ok(())
    });
}

#[test]
fn loops_nest_and_bound_their_counters() {
    inspect(LOOPS, |m| {
        let f = function(m, "nest");
        let loops = m.analysis_of::<Loops>(f);
        assert_eq!(f.blocks().map(|it| loops.depth(it)).collect::<Vec<_>>(), [0, 1, 2, 1, 0]);
        let [outer, inner] = loops.all()[..] else { panic!("not two loops") };
        assert_eq!(names(outer.blocks().to_vec()), "outer inner latch");
        assert_eq!((inner.parent(), outer.parent()), (Some(outer), None));
        assert_eq!(names([inner.header(), inner.preheader().unwrap()]), "inner outer");
        assert_eq!(m.analysis_of::<Ranges>(f).at(value(f, "j"), end_of(f, "inner")).unwrap().signed, 0..=99);
        Ok(())
    });
}

#[test]
fn questions_about_other_functions_have_no_answer() {
    inspect(&format!("{LOOPS}{DIAMOND}"), |m| {
        let (nest, f) = (function(m, "nest"), function(m, "f"));
        let erased = instruction(f, "twice");
        m.edit().erase(erased)?;
        for asked in [f, function(m, "use"), erased.function()] {
            let (foreign, at) = (block(nest, "inner"), end_of(nest, "inner"));
            assert!(!m.analysis_of::<Dominators>(asked).dominates(foreign, foreign));
            assert!(!m.analysis_of::<Dominators>(asked).is_available(erased.into(), end_of(f, "join")));
            assert_eq!(m.analysis_of::<PostDominators>(asked).parent(foreign), None);
            assert_eq!(m.analysis_of::<Loops>(asked).depth(foreign), 0);
            assert_eq!(m.analysis_of::<Ranges>(asked).at(value(f, "x"), at), None);
            assert_eq!(m.analysis_of::<Ranges>(asked).at(erased.into(), erased), None);
            assert_eq!(m.analysis_of::<Cfg>(asked).node(foreign), None);
        }
        Ok(())
    });
}

#[test]
fn a_value_has_no_range_where_it_may_not_be_defined() {
    inspect(LOOPS, |m| {
        let f = function(m, "nest");
        let is_known_at = |place| m.analysis_of::<Ranges>(f).at(value(f, "j"), end_of(f, place)).is_some();
        assert_eq!(["entry", "outer", "inner", "exit"].map(is_known_at), [false, false, true, true]);
        Ok(())
    });
}
