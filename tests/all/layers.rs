//! No folders of a crate import each other in a circle, and neither do the files of a folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use syn::visit::{self, Visit};

type ModulePath = Vec<String>;

/// Its types hand each other out: a context gives plans, which it compiles, and a slice zips into an input.
const TANGLED_FILES: [&str; 2] = ["gpu/runtime", "gpu/runtime/host"];

/// What one file refers to. `names` are those that it imports, each with the path that it stands for.
#[derive(Default)]
struct File {
    scope: ModulePath,
    names: Vec<(String, ModulePath)>,
    references: Vec<ModulePath>,
}

impl File {
    fn absolute(&self, path: &[String]) -> ModulePath {
        path.iter().fold(self.scope.clone(), |mut whole, part| {
            match part.as_str() {
                "crate" => whole.clear(),
                "super" => drop(whole.pop()),
                "self" => (),
                _ => whole.push(part.clone()),
            }
            whole
        })
    }

    fn import(&mut self, tree: &syn::UseTree, prefix: &[String], is_passed_on: bool) {
        let with = |name: &syn::Ident| [prefix, &[name.to_string()]].concat();
        let (name, path) = match tree {
            syn::UseTree::Path(path) => return self.import(&path.tree, &with(&path.ident), is_passed_on),
            syn::UseTree::Group(group) => return group.items.iter().for_each(|t| self.import(t, prefix, is_passed_on)),
            syn::UseTree::Name(name) => (name.ident.to_string(), with(&name.ident)),
            syn::UseTree::Rename(name) => (name.rename.to_string(), with(&name.ident)),
            syn::UseTree::Glob(_) => ("*".into(), prefix.to_vec()),
        };
        self.references.extend((!is_passed_on).then(|| self.absolute(&path)));
        self.names.push((name, self.absolute(&path)));
    }
}

impl Visit<'_> for File {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&item.tree, &[], !matches!(item.vis, syn::Visibility::Inherited));
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        if item.ident != "tests" {
            self.scope.push(item.ident.to_string());
            visit::visit_item_mod(self, item);
            self.scope.pop();
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let parts: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        self.references.extend((parts.len() > 1).then(|| self.absolute(&parts)));
        visit::visit_path(self, path);
    }
}

/// The file that declares `path`, through any number of imports.
fn home(files: &BTreeMap<ModulePath, File>, path: &[String]) -> ModulePath {
    let (file, rest) =
        (0..=path.len()).rev().map(|len| path.split_at(len)).find(|(at, _)| files.contains_key(*at)).unwrap();
    let imported =
        files[file].names.iter().find(|(name, target)| rest.first() == Some(name) && target[..] != path[..=file.len()]);
    match imported {
        Some((_, target)) if !target.starts_with(&path[..=file.len()]) => home(files, &[target, &rest[1..]].concat()),
        _ => file.to_vec(),
    }
}

/// The imports that lie on or between circles, as `folder: a -> b`.
fn circles(sources: &BTreeMap<ModulePath, String>) -> Vec<String> {
    let parse = |(path, source): (&ModulePath, &String)| {
        let mut file = File { scope: path.clone(), ..File::default() };
        file.visit_file(&syn::parse_file(source).unwrap());
        (path.clone(), file)
    };
    let files: BTreeMap<_, _> = sources.iter().map(parse).collect();
    let mut edges = BTreeSet::new();
    for (from, file) in &files {
        for to in file.references.iter().map(|path| home(&files, path)).filter(|to| to != from) {
            let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let child = |path: &[String]| path.get(shared).cloned().unwrap_or("mod.rs".into());
            edges.insert((from[..shared].join("/"), child(from), child(&to)));
        }
    }
    loop {
        let all = edges.clone();
        edges.retain(|(folder, from, to)| {
            let beside = || all.iter().filter(|edge| edge.0 == *folder);
            beside().any(|edge| edge.1 == *to) && beside().any(|edge| edge.2 == *from)
        });
        if edges.len() == all.len() {
            edges.retain(|(folder, ..)| !TANGLED_FILES.contains(&folder.as_str()));
            return edges.iter().map(|(folder, from, to)| format!("{folder}: {from} -> {to}")).collect();
        }
    }
}

fn read_sources(folder: &Path, module: &[String], sources: &mut BTreeMap<ModulePath, String>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let own = if matches!(name, "mod" | "lib" | "main") { &[][..] } else { &[name.to_owned()] };
        if path.is_dir() && name != "bin" {
            read_sources(&path, &[module, own].concat(), sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") && name != "tests" {
            sources.insert([module, own].concat(), std::fs::read_to_string(&path).unwrap());
        }
    }
}

#[test]
fn no_imports_go_in_a_circle() {
    let found = [".", "cli", "mpi", "benches/model", "benches/peers", "benches/workloads"].map(|folder| {
        let mut sources = BTreeMap::new();
        read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join("src"), &[], &mut sources);
        (folder, circles(&sources))
    });
    assert!(found.iter().all(|(_, circles)| circles.is_empty()), "{found:#?}");
}

#[test]
fn a_circle_through_a_name_of_the_root_is_found() {
    let sources = |last: &str| {
        let files = [("", "pub use a::x::X;"), ("a", ""), ("a/x", "use crate::b::B;"), ("b", last)];
        files.map(|(path, source)| (path.split_terminator('/').map(String::from).collect(), source.into())).into()
    };
    assert_eq!(circles(&sources("struct B(crate::X);")), [": a -> b", ": b -> a"]);
    assert!(circles(&sources("struct B;")).is_empty());
}
