//! One pipeline over many inputs.

use std::num::NonZeroUsize;

use inkpass::*;

use crate::support::*;

#[test]
fn results_are_in_input_order_and_a_failure_costs_only_its_own() {
    let registry = registry_with("picky", |f| match f.function().name().as_str() {
        "refused" => Err(Error::new("not this one")),
        "explosive" => panic!("bang"),
        _ => Ok(()),
    });
    let pipeline = registry.pipeline("picky,default<O2>").unwrap();
    let named = |name: &str| Source::bytes(format!("{name}.ll"), LOOPS.replace("nest", name));
    let sources = [
        named("a"),
        named("refused"),
        Source::bytes("garbage.ll", "garbage"),
        named("explosive"),
        Source::file("missing.ll"),
        named("unfinished"),
        named("the_largest_of_them_all"),
    ];
    let batch = |threads| {
        let options = options(|it| it.threads = NonZeroUsize::new(threads));
        pipeline.run_batch(&sources, &options, |source, module, _| {
            assert_ne!(source.name().to_str(), Some("unfinished.ll"));
            Ok(module.to_string())
        })
    };
    let results = batch(4);
    assert_eq!(format!("{results:?}"), format!("{:?}", batch(1)));
    use ErrorKind::*;
    let kinds: Vec<_> = results.iter().map(|it| it.as_ref().err().map(Error::kind)).collect();
    assert_eq!(kinds, [None, Some(Pass), Some(Input), Some(Panic), Some(Input), Some(Panic), None]);
    for (source, result) in sources.iter().zip(&results) {
        let name = source.name().to_str().unwrap();
        match result {
            Err(error) => assert_eq!(error.diagnostic().input.as_deref(), Some(name)),
            Ok(text) => {
                let ir = String::from_utf8(source.contents().unwrap().to_vec()).unwrap();
                assert_eq!(*text, run(&registry, "default<O2>", &ir).0.replace("test.ll", name));
            }
        }
    }
    assert_eq!(pipeline.run_batch(&[], &RunOptions::default(), |_, _, _| Ok(())).len(), 0);
}

#[test]
fn threads_share_one_pipeline() {
    fn shared<T: Send + Sync>(value: T) -> T {
        value
    }
    let pipeline = shared(shared(Registry::new()).pipeline("default<O3>").unwrap());
    let ir = format!("target triple = \"amdgcn-amd-amdhsa\"{LOOPS}");
    let optimize = || run_with(&pipeline, &ir, &RunOptions::default()).map(|it| it.0).map_err(shared).unwrap();
    let outputs = std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(optimize)).map(|it| it.join().unwrap()));
    assert_eq!(outputs, [(); 4].map(|()| optimize()));
}
