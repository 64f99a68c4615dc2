//! What must not compile. Each case names, on its first line, the message that it must fail with.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The compiler's wording and layout change between versions, so only error codes and our own
/// words are compared.
#[test]
fn mistakes_fail_the_build_with_their_cause() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("compile_fail");
    let mut cases: Vec<_> = fs::read_dir(root.join("tests/compile_fail"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    cases.sort();
    assert!(cases.len() >= 10);

    let name = |case: &Path| case.file_stem().unwrap().to_str().unwrap().to_owned();
    let mut manifest = format!(
        "[package]\nname = \"cases\"\nedition = \"2024\"\n[workspace]\n[dependencies]\ntickmark.path = {root:?}\n"
    );
    for case in &cases {
        manifest += &format!("[[bin]]\nname = {:?}\npath = {case:?}\n", name(case));
    }
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();

    for case in &cases {
        let source = fs::read_to_string(case).unwrap();
        let expected = source
            .lines()
            .next()
            .unwrap()
            .strip_prefix("// error: ")
            .unwrap();
        // A build, since `check` does not evaluate the constants of generic code.
        let output = Command::new(env!("CARGO"))
            .args([
                "build",
                "--offline",
                "--quiet",
                "--target-dir",
                "target",
                "--bin",
                &name(case),
            ])
            .current_dir(&package)
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        let found = errors
            .lines()
            .any(|line| !line.contains("// error") && line.contains(expected));
        assert!(
            !output.status.success() && found,
            "{case:?} should fail with {expected:?}:\n{errors}"
        );
    }
}
