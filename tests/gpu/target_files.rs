//! Target files, and what their mistakes are told.

use inkpass_gpu::Targets;

const HEADER: &str = "version = 1\nbase = \"nvptx\"\ntriples = [\"acme-*\"]\n";

fn load(bytes: impl AsRef<[u8]>) -> Result<Targets, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("acme.toml");
    std::fs::write(&path, bytes).unwrap();
    let mut targets = Targets::built_in();
    let hide_folder = |error: inkpass::Error| error.to_string().replace(&format!("{}/", folder.path().display()), "");
    targets.add_file(&path).map(|()| targets).map_err(hide_folder)
}

#[test]
fn a_file_overrides_only_what_it_names() {
    let targets =
        load(format!("{HEADER}kernel-calling-conventions = [\"spir_kernel\", 200]\n[address-spaces]\nprivate = 5"))
            .unwrap();
    let acme = targets.find("acme-gpu-none").unwrap();
    assert_eq!(acme.kernel_conventions(), [76, 200]);
    assert_eq!((acme.address_spaces().private, acme.address_spaces().shared), (5, 3));
    assert_eq!(targets.find("nvptx64-nvidia-cuda").unwrap().address_spaces().private, 0);
    assert!(targets.find("other-gpu-none").is_none());
}

#[test]
fn a_file_saved_on_windows_loads() {
    let text = format!("\u{feff}{}", HEADER.replace('\n', "\r\n"));
    let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.into_bytes(), utf16] {
        assert!(load(bytes).unwrap().find("acme-gpu").is_some());
    }
}

#[test]
fn a_mistake_gets_its_line_and_cause() {
    let files = [
        "base = \"nvptx\"".to_owned(),
        "version = 2\nnew-key = true".to_owned(),
        HEADER.replace("nvptx", "intel"),
        HEADER.replace("\"acme-*\"", ""),
        HEADER.replace("acme-*", "*-acme"),
        format!("{HEADER}warp-size = 64"),
        format!("{HEADER}kernel-calling-conventions = [\"acme_kernel\"]"),
        format!("{HEADER}[address-spaces]\nshared = -1"),
        format!("{HEADER}[address-spaces]\nshared = 16777216"),
        format!("{HEADER}[intrinsics]\ndispatch-packet = \"llvm.acme.packet\""),
        format!("{HEADER}[intrinsics]\nlocal-id = \"llvm.acme.lane\""),
        format!("{HEADER}[intrinsics"),
    ];
    insta::assert_snapshot!(files.map(|text| load(text).err().unwrap()).join("\n\n"));
}
