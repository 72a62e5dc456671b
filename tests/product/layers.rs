//! The direction of imports between the top-level modules of each crate.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

type Imports = BTreeMap<String, BTreeSet<String>>;

/// Modules that exist only to test the others.
const TEST_MODULES: [&str; 3] = ["tests", "testing", "fuzzing"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn name_of(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let all = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let is_source = |path: &PathBuf| path.is_dir() || path.extension().is_some_and(|ending| ending == "rs");
    all.filter(is_source).filter(|path| !TEST_MODULES.contains(&name_of(path))).collect()
}

/// The code of a file or a folder, without comments and tests. Paths that climb to the crate's root start with `crate`.
fn code(path: &Path, depth: usize) -> String {
    if path.is_dir() {
        return entries(path).iter().map(|inner| code(inner, depth + usize::from(name_of(inner) != "mod"))).collect();
    }
    let text = fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code: Vec<&str> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
    code.join("\n").replace(&"super::".repeat(depth), "crate::")
}

/// The first name of each path after `crate::`, which may be a nested list in braces.
fn first_names(code: &str) -> BTreeSet<String> {
    let name =
        |path: &str| path.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap().to_owned();
    let mut names = BTreeSet::new();
    for path in code.split("crate::").skip(1) {
        names.insert(name(path));
        let mut depth = 0;
        for (index, character) in path.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (depth, character) {
                (..=0, _) => break,
                (1, '{' | ',') => drop(names.insert(name(&path[index + 1..]))),
                _ => {}
            }
        }
    }
    names
}

/// For each top-level module, the others that it names, by itself or through what the crate's root re-exports.
fn imports(source: &Path) -> Imports {
    let (roots, modules): (Vec<_>, Vec<_>) =
        entries(source).into_iter().partition(|path| ["lib", "main"].contains(&name_of(path)));
    let root_code: String = roots.iter().map(|path| code(path, 1)).collect();
    let mut module_of: BTreeMap<&str, &str> = BTreeMap::new();
    for (module, names) in root_code.split("use ").skip(1).filter_map(|rest| rest.split(';').next()?.split_once("::")) {
        module_of.extend(names.split(|c: char| !c.is_alphanumeric() && c != '_').map(|name| (name, module)));
    }
    module_of.retain(|name, module| !name.is_empty() && modules.iter().any(|path| name_of(path) == *module));
    module_of.extend(modules.iter().map(|path| (name_of(path), name_of(path))));
    let mut imports = Imports::new();
    for path in &modules {
        let named = first_names(&code(path, 1));
        let others =
            named.iter().filter_map(|name| module_of.get(name.as_str())).filter(|other| **other != name_of(path));
        imports.entry(name_of(path).into()).or_default().extend(others.map(ToString::to_string));
    }
    imports
}

/// What a topological sort leaves over: the modules in a cycle, and those that import them.
fn in_cycles(mut imports: Imports) -> Imports {
    while let Some(leaf) = imports.iter().find(|(_, used)| used.is_empty()).map(|(name, _)| name.clone()) {
        imports.remove(&leaf);
        imports.values_mut().for_each(|used| _ = used.remove(&leaf));
    }
    imports
}

#[test]
fn a_module_of_the_guest_imports_only_from_the_layers_above_it() {
    let header = fs::read_to_string(root().join("guest/src/lib.rs")).unwrap();
    let table = header.split("```").nth(1).unwrap().lines().filter_map(|line| line.strip_prefix("//! "));
    let layers: Vec<Vec<&str>> = table.map(|line| line.split("  ").next().unwrap().split(' ').collect()).collect();
    let layer = |module: &str| {
        layers
            .iter()
            .position(|layer| layer.contains(&module))
            .unwrap_or_else(|| panic!("{module} has no layer in guest/src/lib.rs"))
    };
    let imports = imports(&root().join("guest/src"));
    assert!(imports["engine"].contains("search") && imports["store"].contains("host"), "{imports:?}");
    for (module, used) in &imports {
        let own = layer(module);
        let wrong: Vec<_> = used.iter().filter(|other| layer(other) >= own).collect();
        assert!(wrong.is_empty(), "{module} imports {wrong:?}, which are not above it");
    }
}

#[test]
fn no_crate_has_a_cycle_between_its_modules() {
    let crates: Vec<_> = entries(root())
        .into_iter()
        .filter(|folder| folder.join("Cargo.toml").exists() && folder.join("src").exists())
        .collect();
    assert!(crates.len() >= 5, "{crates:?}");
    for folder in crates {
        assert_eq!(in_cycles(imports(&folder.join("src"))), Imports::new(), "in {}", name_of(&folder));
    }
}

#[test]
fn a_cycle_is_found_through_lists_parents_and_the_root() {
    let source = tempfile::tempdir().unwrap();
    fs::create_dir(source.path().join("kiln")).unwrap();
    for (file, code) in [
        ("lib.rs", "pub use glaze::{Gloss, Matt};"),
        ("clay.rs", "// crate::kiln\n#[cfg(test)]\nmod tests { use crate::kiln; }"),
        ("glaze.rs", "use crate::{clay::{Red, White}, kiln};"),
        ("kiln/door.rs", "use super::super::wheel::Speed;"),
        ("wheel.rs", "fn turn() -> crate::Matt {}"),
    ] {
        fs::write(source.path().join(file), code).unwrap();
    }
    assert_eq!(Vec::from_iter(in_cycles(imports(source.path())).into_keys()), ["glaze", "kiln", "wheel"]);
}
