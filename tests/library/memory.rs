//! A long-lived process can run a pipeline any number of times.
#![cfg(target_os = "linux")]

use inkpass::analysis::{CallGraph, Loops};
use inkpass::edit::CloneRequest;
use inkpass::inkwell::context::Context;
use inkpass::{Error, FunctionCx, ModuleCx, Registry, Source, Step};

const IR: &str = r#"
target triple = "nvptx64-nvidia-cuda"
declare void @trace()
define void @f() {
  call void @trace()
  ret void
}"#;

fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.trim_end_matches("kB").trim().parse().ok()).unwrap()
}

#[test]
fn ten_thousand_runs_leave_memory_flat() {
    let churn = Step::module_pass("churn", |m: &mut ModuleCx| {
        let original = m.module_analysis::<CallGraph>().callers(m.module().function("trace").unwrap())[0];
        m.edit().clone_functions(&[CloneRequest::new(original, "copy", &[])])?;
        Ok(m.edit().erase_global(*original)?)
    });
    let quiet = Step::function_pass("quiet", |f: &mut FunctionCx| {
        f.count("loops", f.analysis::<Loops>().all().len());
        f.calls_to("trace").try_for_each(|call| Ok(f.edit().erase(call)?))
    });
    let fail = Step::function_pass("fail", |_: &mut FunctionCx| Err(Error::new("no")));
    let steps = [Step::named("debugify"), churn, Step::cgscc([Step::fixpoint(3, [quiet, Step::named("instcombine")])])];
    let (good, bad) = (Registry::new().build(steps).unwrap(), Registry::new().build([fail]).unwrap());
    let run = |times: u32| {
        for _ in 0..times / 2 {
            let context = Context::create();
            let mut module = Source::bytes("test.ll", IR).load(&context).unwrap();
            assert!(good.run(&mut module).unwrap().changed() && bad.run(&mut module).is_err());
        }
        resident_kib()
    };
    let (warm, after) = (run(200), run(10_000));
    println!("{warm} KiB after 200 runs, {after} KiB after 10,000 more");
    // The smallest allocation, leaked by either pipeline, would come to 156 KiB.
    assert!(after < warm + 128, "{warm} KiB grew to {after} KiB");
}
