//! `inkpass_device::compile`, as a library user calls it.

use inkpass::inkwell::context::Context;
use inkpass::{ErrorKind, Severity, Source};
use inkpass_device::{Gpu, Image, Options, compile};

fn image(gpu: &str, callee: &str) -> inkpass::Result<Image> {
    let gpu: Gpu = gpu.parse()?;
    let text = format!(
        "target triple = \"{}\"
         declare i64 @_Z13get_global_idj(i32)
         declare float @{callee}(float)
         define spir_kernel void @apply(ptr addrspace(1) %data) {{
           %id = call i64 @_Z13get_global_idj(i32 0)
           %at = getelementptr float, ptr addrspace(1) %data, i64 %id
           %x = load float, ptr addrspace(1) %at
           %y = call float @{callee}(float %x)
           store float %y, ptr addrspace(1) %at
           ret void
         }}",
        gpu.vendor().triple()
    );
    let (context, mut options) = (Context::create(), Options::new(gpu));
    options.verbose = true;
    compile(&mut Source::bytes("apply.ll", text).load(&context)?, &options)
}

#[test]
fn one_call_gives_the_same_image_and_manifest_each_time() {
    for (gpu, start) in [("sm_80", &b"//"[..]), ("gfx90a", b"\x7fELF")] {
        if gpu == "sm_80" && !inkpass::versions::MAKES_NVIDIA_IMAGES {
            assert!(image(gpu, "_Z4tanhf").unwrap_err().to_string().contains("the back end of LLVM 22"));
            continue;
        }
        let built = image(gpu, "_Z4tanhf").unwrap();
        assert!(built.bytes.starts_with(start));
        assert_eq!(built.manifest.kernels[0].twin.as_ref().unwrap().name, "apply_with_offset");
        assert!(!built.diagnostics.is_empty() && built.diagnostics.iter().all(|it| it.severity == Severity::Note));
        assert!(built.bytes == image(gpu, "_Z4tanhf").unwrap().bytes);
    }
}

#[test]
fn what_nobody_supplies_is_an_error() {
    let error = image("gfx90a", "__nv_tanhf").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unresolved);
    assert_eq!(error.diagnostic().help, ["that is NVIDIA's; compile the source for AMD"]);
}

#[test]
fn a_processor_prints_as_its_canonical_name() {
    assert_eq!("gfx90a:xnack-:sramecc+".parse::<Gpu>().unwrap().to_string(), "gfx90a:sramecc+:xnack-");
    for wrong in ["", "sm", "sm_30", "sm_80:xnack+", "gfx90a:xnack", "gfx90a:xnack+:xnack-", "gfx90a:", "é"] {
        assert_eq!(wrong.parse::<Gpu>().unwrap_err().kind(), ErrorKind::Target, "{wrong}");
    }
}
