//! Builds the guest for WASM and wraps it as the component that this crate embeds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// What the component is built from, from the top of the repository.
const INPUTS: &[&str] = &[
    "classifier/src",
    "classifier/weights",
    "config/src",
    "escape/src",
    "guest/src",
    "guest/Cargo.toml",
    "lexicon/src",
    "lexicon/tables",
    "messages/src",
    "session-key/src",
    "wit",
    "Cargo.lock",
];
/// Names a finished component to embed. `./x cross` sets it, since the component is the same on every system.
const PREBUILT: &str = "MYMEM_PREBUILT_COMPONENT";
const TARGET: &str = "wasm32-unknown-unknown";
/// Loop strength reduction keeps constant offsets out of WASM's loads, which then take an instruction more each.
const FLAGS: [&str; 2] = ["-Ctarget-feature=+simd128", "-Cllvm-args=-disable-lsr"];

fn main() {
    if let Err(error) = build() {
        println!("cargo::error={error}");
    }
}

fn build() -> Result<(), Box<dyn std::error::Error>> {
    for input in INPUTS {
        println!("cargo::rerun-if-changed=../../{input}");
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    // OUT_DIR is <target>/<profile>/build/<package>/out. The inner cargo needs a folder of its own, or it would
    // wait for the outer one's lock. Builds and lints share it.
    let profile = out.ancestors().nth(3).ok_or("OUT_DIR is not inside a target folder")?;
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let component = match env::var_os(PREBUILT) {
        Some(path) => {
            println!("cargo::rerun-if-changed={}", path.display());
            fs::read(path)?
        }
        None => build_component(&profile.with_file_name("component"))?,
    };
    fs::write(out.join("mymem.wasm"), &component)?;
    fs::write(profile.join("mymem.wasm"), &component)?;
    println!("cargo::rustc-env=MYMEM_COMPONENT_HASH={:032x}", xxhash_rust::xxh3::xxh3_128(&component));
    Ok(())
}

fn build_component(folder: &Path) -> Result<Vec<u8>, Box<dyn std::error::Error>> {
    let (cargo, rustc) = toolchain()?;
    let libraries = Command::new(&rustc).args(["--print", "target-libdir", "--target", TARGET]).output()?.stdout;
    if !Path::new(String::from_utf8(libraries)?.trim()).is_dir() {
        return Err(format!("Rust's WASM target is missing; run `rustup target add {TARGET}`, then this again").into());
    }
    let status = Command::new(cargo)
        .env("RUSTC", rustc)
        .args(["rustc", "--locked", "--package", "mymem-guest", "--lib", "--crate-type", "cdylib"])
        .args(["--profile", "guest", "--target", TARGET, "--target-dir"])
        .arg(folder)
        // The inherited value would win over RUSTFLAGS, even when it is empty.
        .env("CARGO_ENCODED_RUSTFLAGS", FLAGS.join("\x1f"))
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()?;
    if !status.success() {
        return Err("the guest did not build".into());
    }
    let module = fs::read(folder.join(TARGET).join("guest/mymem_guest.wasm"))?;
    Ok(wit_component::ComponentEncoder::default().validate(true).module(&module)?.encode()?)
}

/// Cargo and rustc: those that `x` installs when the machine's own cannot have the WASM target, or else those in use.
fn toolchain() -> Result<(PathBuf, PathBuf), env::VarError> {
    let installed = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../../.tools/rust/bin");
    Ok(match installed.join("cargo") {
        cargo if cargo.exists() => (cargo, installed.join("rustc")),
        _ => (env::var("CARGO")?.into(), env::var("RUSTC")?.into()),
    })
}
