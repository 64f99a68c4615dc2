//! Holds the library's modules to the order of the "Layers" table in `docs/architecture.md`.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, anyhow, ensure};
use proc_macro2::TokenTree::{self, Group, Ident, Punct};
use proc_macro2::{Delimiter, TokenStream};

use crate::paths;

/// The row whose modules may not import each other.
const BACKENDS: &str = "Backends";

pub fn check() -> Result<()> {
    let src = paths::root().join("src");
    let mut files = Vec::new();
    for file in paths::files(&src, "rs")? {
        let name = file.strip_prefix(&src)?.display().to_string();
        files.push((name, fs::read_to_string(file)?));
    }
    let found = violations(&paths::read("docs/architecture.md")?, &files)?.join("\n");
    ensure!(found.is_empty(), "the layers are out of order:\n{found}");
    Ok(())
}

/// A line for each forbidden import in `files`, which are names under `src/` with their text.
fn violations(page: &str, files: &[(String, String)]) -> Result<Vec<String>> {
    let layers = layers(page)?;
    let mut scan = Scan::default();
    let mut sources = Vec::new();
    for (name, text) in files {
        let tokens: TokenStream = text.parse().map_err(|error| anyhow!("{name}: {error}"))?;
        let module = format!("/{name}").replace("/mod.rs", "");
        let module = module.trim_end_matches("/lib.rs").trim_end_matches(".rs");
        scan.items(&Vec::from_iter(tokens), module);
        sources.push((name, std::mem::take(&mut scan.imports)));
    }
    let is_backend = |module: &str| layers.get(module).is_some_and(|it| it.1 == BACKENDS);
    let is_module = |name: &str| files.iter().any(|file| top(&file.0) == name);
    // A function or a macro may share a module's name.
    scan.homes.retain(|name, _| !is_module(&name[1..]));
    let mut found = Vec::new();
    for (file, imports) in sources {
        let from = top(file);
        let Some(own) = layers.get(from) else {
            found.push(format!("src/{file}:1: no layer names this file"));
            continue;
        };
        for (line, written) in imports {
            let path = scan.resolve(&written);
            let to = match top(&path) {
                name if is_module(name) => name,
                _ if path != written => continue, // Another crate, re-exported.
                _ => "lib",
            };
            let shares_arm = to == "arm" && (from.starts_with("arm") || from == "aarch64");
            let may_borrow = from == to || shares_arm || (from == "console" && to != "arm");
            let is_model = to == "mock" && path.split('/').any(is_backend);
            let fault = match layers.get(to) {
                Some(other) if other.0 > own.0 => format!("{} is above {}", own.1, other.1),
                _ if is_backend(from) && is_backend(to) && !may_borrow => "another backend".into(),
                _ if file.starts_with("mock/chip") && is_model => "a family's model".into(),
                _ => continue,
            };
            let import = written.replace('/', "::");
            found.push(format!("src/{file}:{line}: crate{import}: {fault}"));
        }
    }
    Ok(found)
}

/// The number and the name of each top-level module's row.
fn layers(page: &str) -> Result<BTreeMap<&str, (usize, &str)>> {
    let (_, section) = page.split_once("## Layers").context("no Layers section")?;
    let rows = section.lines().skip_while(|line| !line.starts_with('|'));
    let mut layers = BTreeMap::new();
    for (number, row) in rows.take_while(|line| line.starts_with('|')).enumerate() {
        let mut cells = row.split('|').skip(1).map(str::trim);
        let (name, places) = (cells.next().unwrap_or(""), cells.next().unwrap_or(""));
        for place in places.split('`').skip(1).step_by(2) {
            layers.insert(top(place.trim_start_matches("src/")), (number, name));
        }
    }
    let has_backends = layers.values().any(|layer| layer.1 == BACKENDS);
    ensure!(has_backends, "the table of layers has no {BACKENDS} row");
    Ok(layers)
}

/// The top-level module of a file's name or of an item's path.
fn top(path: &str) -> &str {
    let mut parts = path.split(['/', '.']);
    parts.find(|part| !part.is_empty()).unwrap_or_default()
}

/// What the source refers to. A path is held as `/event/Counts`.
#[derive(Default)]
struct Scan {
    /// Each path that starts with `crate` or `super`, and its line.
    imports: Vec<(usize, String)>,
    /// Where exported macros, and the re-exports of the root and the mock, are defined.
    homes: BTreeMap<String, String>,
}

impl Scan {
    fn resolve(&self, path: &str) -> String {
        let ends = path.match_indices('/').map(|it| it.0).chain([path.len()]);
        let mut homes = ends.filter_map(|end| self.homes.get(&path[..end]));
        homes.next().map_or(path, |home| home).into()
    }

    fn items(&mut self, mut tokens: &[TokenTree], module: &str) {
        while let [first, rest @ ..] = tokens {
            tokens = rest;
            match (first, rest) {
                (Punct(_), [Group(it), ..]) if it.to_string().replace(' ', "") == "[cfg(test)]" => {
                    let end = rest.iter().position(|token| match token {
                        Group(body) => body.delimiter() == Delimiter::Brace,
                        _ => token.to_string() == ";",
                    });
                    tokens = end.map_or(&[], |end| &rest[end + 1..]);
                }
                (Ident(word), [Ident(name), Group(body), after @ ..]) if word == "mod" => {
                    self.items(&Vec::from_iter(body.stream()), &format!("{module}/{name}"));
                    tokens = after;
                }
                (Group(it), _) if it.to_string() == "[macro_export]" => {
                    let mut words = rest.iter().filter(|token| matches!(token, Ident(_)));
                    let name = words.nth(1).map(ToString::to_string).unwrap_or_default();
                    self.homes.insert(format!("/{name}"), format!("{module}/"));
                }
                (Ident(word), _) if word == "use" && matches!(module, "" | "/mock") => {
                    for (_, path, name) in tree(&mut { rest }, module) {
                        let home = format!("{path}/"); // Never the same as the path written.
                        self.homes.insert(format!("{module}/{name}"), home);
                    }
                }
                (Ident(word), [Punct(_), ..]) if word == "crate" || word == "super" => {
                    let whole = [std::slice::from_ref(first), rest].concat();
                    let mut left = &whole[..];
                    let found = tree(&mut left, module).into_iter();
                    self.imports.extend(found.map(|it| (it.0, it.1)));
                    tokens = &rest[rest.len() - left.len()..];
                }
                (Group(group), _) => self.items(&Vec::from_iter(group.stream()), module),
                _ => {}
            }
        }
    }
}

/// Takes a path or a `use` tree off `tokens`. Gives the line, path and local name of each leaf.
fn tree(tokens: &mut &[TokenTree], base: &str) -> Vec<(usize, String, String)> {
    let (mut path, mut line) = (base.to_owned(), 0);
    loop {
        match tokens.first() {
            Some(Ident(word)) if word == "crate" => path.clear(),
            Some(Ident(word)) if word == "super" => path.truncate(path.rfind('/').unwrap_or(0)),
            Some(Ident(word)) if word == "self" => {}
            Some(Ident(word)) => path += &format!("/{word}"),
            Some(Group(group)) => {
                let inner = Vec::from_iter(group.stream());
                *tokens = &tokens[1..];
                let branches = inner.split(|token| token.to_string() == ",");
                let branches = branches.filter(|branch| !branch.is_empty());
                return branches.flat_map(|mut it| tree(&mut it, &path)).collect();
            }
            _ => break,
        }
        line = tokens[0].span().start().line;
        *tokens = &tokens[1..];
        match tokens {
            [Punct(colon), Punct(_), rest @ ..] if colon.as_char() == ':' => *tokens = rest,
            _ => break,
        }
    }
    let name = match tokens {
        [Ident(word), alias, ..] if word == "as" => alias.to_string(),
        _ => path.rsplit('/').next().unwrap_or_default().into(),
    };
    vec![(line, path, name)]
}

#[cfg(test)]
mod tests {
    const PAGE: &str = "## Layers\n| layer | place |\n|---|---|\n| Words | `src/event/` |
| Backends | `src/arm/`, `armv6/`, `mips/`, `console/` |\n| Rest | `src/mock/`, `lib.rs` |";

    /// The violations once `file` holds `text` on its second line.
    fn violations(file: &str, text: &str) -> Vec<String> {
        let files = [
            ("lib.rs", "pub use {event::Count, mips::M as Mips, other};"),
            ("mock/mod.rs", "pub use console::Vita;"),
            ("mips/mod.rs", "#[macro_export] macro_rules! late {}"),
            ("arm/mod.rs", ""),
            ("event/mod.rs", ""),
            (file, &format!("\n{text}")),
        ];
        super::violations(PAGE, &files.map(|it| (it.0.into(), it.1.into()))).unwrap()
    }

    #[test]
    fn every_way_to_import_out_of_order_is_found() {
        for (file, text) in [
            ("event/a.rs", "use crate::{Count, mips::{self}};"),
            ("event/a.rs", "fn f() { g(crate::Mips::new()) }"),
            ("event/a.rs", "macro_rules! m { () => { $crate::late!() } }"),
            ("event/a.rs", "mod b { use super::super::super::mock::*; }"),
            ("event/a.rs", "#[cfg(test)] mod tests; use crate::*;"),
            ("armv6/a.rs", "use crate::mips;"),
            ("mips/a.rs", "use crate::arm::isb;"),
            ("mock/chip.rs", "use super::mips::Model;"),
            ("mock/chip/a.rs", "use crate::mock::Vita;"),
        ] {
            let found = violations(file, text);
            assert_eq!(found.len(), 1, "{text}: {found:?}");
            assert!(found[0].starts_with(&format!("src/{file}:2: ")));
        }
        assert!(violations("stray.rs", "")[0].contains("no layer"));
    }

    #[test]
    fn imports_in_order_comments_and_tests_pass() {
        for (file, text) in [
            ("event/a.rs", "/// [`crate::mips`]\nuse crate::other::T;"),
            ("event/a.rs", "#[cfg(test)] mod t { use crate::mock; }"),
            ("armv6/a.rs", "pub(crate) use crate::{Count, arm::isb};"),
            ("console/a.rs", "use crate::mips;"),
            ("mock/chip.rs", "use crate::mips::Register;"),
        ] {
            assert_eq!(violations(file, text), [""; 0], "{text}");
        }
    }
}
