//! What a reader of `shaders/` may count on, in every branch of every module.

use super::parse::{Body, Code, Import, Item, MODULES, Module};
use super::resolve::Entry;
use crate::wgsl::syntax::{Kind, text_at};
use std::collections::BTreeSet;

/// Whether WGSL gives a word a meaning of its own.
fn is_predeclared(word: &str) -> bool {
    use naga::keywords::wgsl::{BUILTIN_IDENTIFIERS, RESERVED};
    RESERVED.contains(&word) || BUILTIN_IDENTIFIERS.contains(&word)
}

fn import_of(item: &Item) -> Option<&Import> {
    if let Body::Import(import) = &item.body { Some(import) } else { None }
}

fn offers(module: &str, name: &str) -> bool {
    let is_offered = |item: &Item| item.name == name && import_of(item).is_none_or(|import| import.is_public);
    Module::named(module).is_some_and(|module| module.items.iter().any(is_offered))
}

fn code_of(item: &Item) -> Vec<Code> {
    let own = match &item.body {
        Body::Declaration(code) => vec![*code],
        Body::Import(import) => import.with.iter().map(|&(_, value)| value).collect(),
    };
    item.conditions.iter().map(|&(condition, _)| condition).chain(own).collect()
}

fn faults(module: &Module) -> BTreeSet<String> {
    let (mut faults, mut used) = (BTreeSet::new(), BTreeSet::new());
    for code in module.items.iter().flat_map(code_of) {
        for (index, token) in code.iter().enumerate().filter(|(_, token)| token.kind == Kind::Use) {
            let meanings: Vec<&Item> = module.items.iter().filter(|item| item.name == token.text).collect();
            if used.insert(token.text) && meanings.is_empty() && !is_predeclared(token.text) {
                faults.insert(format!("`{}` is neither declared nor imported", token.text));
            }
            let member = text_at(code, index + 2);
            let has_member = |item: &&Item| import_of(item).is_some_and(|import| offers(&import.path, member));
            if text_at(code, index + 1) == "::" && !meanings.iter().any(has_member) {
                faults.insert(format!("there is no `{}::{member}`", token.text));
            }
        }
    }
    for (name, import) in module.items.iter().filter_map(|item| Some((item.name, import_of(item)?))) {
        let is_item = import.path.rsplit_once("::").is_some_and(|(module, name)| offers(module, name));
        let has_overrides = import.with.iter().all(|(name, _)| offers(&import.path, name));
        if !(is_item || Module::named(&import.path).is_some()) || !has_overrides {
            faults.insert(format!("there is no `{}`", import.path));
        }
        if !import.is_public && !used.contains(name) {
            faults.insert(format!("`{name}` is imported and not used"));
        }
    }
    faults
}

#[test]
fn every_name_is_declared_or_imported_and_every_import_is_used() {
    let named = |module: &Module| faults(module).iter().map(|fault| format!("{}: {fault}\n", module.name)).collect();
    let all: String = MODULES.values().map::<String, _>(named).collect();
    assert!(all.is_empty(), "{all}");
    assert!(MODULES.values().all(|module| module.source.starts_with("// ")), "a module opens by saying what it is");
}

#[test]
fn each_kind_of_fault_is_found() {
    let source = "import sizes::{LEAF, TILE, MISSING}; import sink;
        fn f(x: u32) -> u32 { @if(FLAG) return min(x, LEAF) + MISSING; @else return sink::absent(WORKGROUP); }";
    let expected = [
        "`FLAG` is neither declared nor imported",
        "`TILE` is imported and not used",
        "`WORKGROUP` is neither declared nor imported",
        "there is no `sink::absent`",
        "there is no `sizes::MISSING`",
    ];
    assert_eq!(Vec::from_iter(faults(&Module::parse("faulty", source))), expected);
}

#[test]
fn a_loop_is_unrolled_or_says_why_not() {
    let text = |words: Option<u32>| {
        let overrides = words.into_iter().fold(Default::default(), |set: crate::op::Overrides, n| set.with("WORDS", n));
        let (roots, outside) = (&[("new_key", "keep")], &[("helpers", String::new())]);
        let request = Entry { module: "op::select", roots, overrides, outside, longest_unrolled: 2, work: "" };
        request.resolve().map(|resolved| resolved.text)
    };
    assert!(text(Some(2)).is_ok_and(|text| text.contains("const w = 1u;") && !text.contains("for (")));
    assert!(text(Some(3)).is_ok_and(|text| text.contains("/* too long to unroll: WORDS */ for (")));
    assert!(text(None).is_err());
}
