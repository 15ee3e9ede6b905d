//! Follows names from some roots, and writes out each declaration that they reach, once and under a name of its own.

use super::constants::evaluate;
use super::parse::{Body, Branch, Import, Item, Module, attribute, statement};
use crate::op::Overrides;
use crate::wgsl::syntax::{Kind, Token, find, text_at};
use crate::{Error, Result};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// What Rust says about one text.
#[derive(Default)]
pub(crate) struct Entry<'a> {
    pub module: &'a str,
    /// The names there to begin from, each with its name in the text. Those that the module lacks are passed over.
    pub roots: &'a [(&'a str, &'a str)],
    pub overrides: Overrides,
    /// The function of `module` that stands behind `kernel::work`.
    pub work: &'a str,
    /// Modules, by the names they are imported under, whose declarations are supplied later behind these prefixes.
    pub outside: &'a [(&'a str, String)],
    /// The most turns of a loop marked `@unroll` that are written out.
    pub longest_unrolled: u32,
}

#[derive(Default)]
pub(crate) struct Resolved {
    pub text: String,
    /// The numbers of the bindings in it.
    pub bindings: BTreeSet<u32>,
    /// The name, in its own module, of what stands behind `kernel::Params`.
    pub family: &'static str,
}

impl Entry<'_> {
    pub fn resolve(&self) -> Result<Resolved> {
        let (instances, names, written, resolved) = Default::default();
        let resolver = Resolver { entry: self, instances, names, written, resolved };
        resolver.run().map_err(|message| Error::Wgsl { name: self.module.into(), message })
    }
}

/// A module under one name. Each has its own overrides, and its own copy of every declaration.
#[derive(PartialEq)]
struct Instance {
    module: &'static str,
    name: &'static str,
    with: Vec<(&'static str, String)>,
    /// The copy that imports it, if `@with` made that one. Two such copies must not share their imports' variables.
    owner: Option<usize>,
}

/// An instance, by its number.
type Scope = (usize, &'static Module);

enum Meaning {
    Module(Scope),
    Declared(Scope, &'static Item, &'static [Token<'static>]),
    /// Supplied later, under this name.
    Outside(String),
}

/// Whether names are written as what they are called in the text, or as their constant values.
#[derive(Clone, Copy, PartialEq)]
enum Names {
    Linked,
    Evaluated,
}

struct Resolver<'a> {
    entry: &'a Entry<'a>,
    instances: Vec<Instance>,
    names: HashMap<(usize, &'static str), String>,
    /// By instance, and by place in its module.
    written: BTreeMap<usize, BTreeMap<usize, String>>,
    resolved: Resolved,
}

type Outcome<T> = Result<T, String>;

impl Resolver<'_> {
    fn run(mut self) -> Outcome<Resolved> {
        let first = self.shared(self.entry.module)?;
        let mut roots = Vec::new();
        for &(own, given) in self.entry.roots {
            if let Some(Meaning::Declared(scope, item, code)) = self.look_up(first, own)? {
                self.names.insert((scope.0, item.name), given.into());
                roots.push((scope, item, code));
            }
        }
        roots.into_iter().try_for_each(|(scope, item, code)| self.declare(scope, item, code))?;
        for (&instance, declarations) in &self.written {
            self.resolved.text += &format!("\n// ---- {}.wgsl\n", self.instances[instance].module.replace("::", "/"));
            self.resolved.text.extend(declarations.values().map(String::as_str));
        }
        Ok(self.resolved)
    }

    fn instance(&mut self, module: &'static Module, wanted: Instance) -> Scope {
        let known = self.instances.iter().position(|instance| *instance == wanted);
        self.instances.extend(known.is_none().then_some(wanted));
        (known.unwrap_or(self.instances.len() - 1), module)
    }

    /// A module under its own name.
    fn shared(&mut self, path: &str) -> Outcome<Scope> {
        let module = Module::named(path).ok_or_else(|| format!("there is no module `{path}`"))?;
        let name = module.name.rsplit("::").next().unwrap_or_default();
        Ok(self.instance(module, Instance { module: module.name, name, with: Vec::new(), owner: None }))
    }

    /// What `name` means at module scope, unless that is left to WGSL.
    fn look_up(&mut self, scope: Scope, name: &str) -> Outcome<Option<Meaning>> {
        'items: for item in scope.1.items.iter().filter(|item| item.name == name) {
            for &(condition, wanted) in &item.conditions {
                if self.holds(scope, scope.1.source, condition)? != wanted {
                    continue 'items;
                }
            }
            return Ok(Some(match &item.body {
                Body::Declaration(code) => Meaning::Declared(scope, item, code),
                Body::Import(import) => self.import(scope, item.name, import)?,
            }));
        }
        Ok(None)
    }

    fn import(&mut self, scope: Scope, name: &'static str, import: &Import) -> Outcome<Meaning> {
        if let Some(module) = Module::named(&import.path) {
            let with = import.with.iter().map(|&(name, code)| Ok((name, self.value(scope, scope.1.source, code)?)));
            let with = with.collect::<Outcome<_>>()?;
            let owner = (!self.instances[scope.0].with.is_empty()).then_some(scope.0);
            return Ok(Meaning::Module(self.instance(module, Instance { module: module.name, name, with, owner })));
        }
        let (module, name) = import.path.rsplit_once("::").unwrap_or((&import.path, ""));
        let module = self.shared(module)?;
        self.member(module, name)
    }

    /// What `name` means to those who import it from `scope`.
    fn member(&mut self, scope: Scope, name: &str) -> Outcome<Meaning> {
        let (entry, instance) = (self.entry, self.instances[scope.0].name);
        if let Some((_, prefix)) = entry.outside.iter().find(|(outside, _)| *outside == instance) {
            return Ok(Meaning::Outside(format!("{prefix}{name}")));
        }
        if scope.1.name == "kernel" {
            let kernel = self.shared(entry.module)?;
            let meaning = self.member(kernel, if name == "work" { entry.work } else { name })?;
            if let ("Params", Meaning::Declared(_, family, _)) = (name, &meaning) {
                self.resolved.family = family.name;
            }
            return Ok(meaning);
        }
        self.look_up(scope, name)?.ok_or_else(|| format!("`{}` has no `{name}` under these overrides", scope.1.name))
    }

    fn holds(&mut self, scope: Scope, source: &str, condition: &[Token]) -> Outcome<bool> {
        self.value(scope, source, condition)?
            .parse()
            .map_err(|_| format!("a condition of `{}` is no bool", scope.1.name))
    }

    fn number(&mut self, scope: Scope, source: &str, code: &[Token]) -> Outcome<u32> {
        let value = self.value(scope, source, code)?;
        value.trim_end_matches('u').parse().map_err(|_| format!("a count of `{}` is {value}", scope.1.name))
    }

    fn value(&mut self, scope: Scope, source: &str, code: &[Token]) -> Outcome<String> {
        evaluate(&self.write(scope, source, code, Names::Evaluated)?)
    }

    /// What follows the `=` of a `const`, or stands in for that of an `override`.
    fn initializer(&mut self, scope: Scope, item: &Item, code: &[Token], names: Names) -> Outcome<String> {
        let instance = &self.instances[scope.0];
        let with = instance.with.iter().find(|(name, _)| *name == item.name).map(|(_, value)| value.as_str());
        let set = with.or_else(|| self.entry.overrides.get(instance.name, item.name));
        match (code[0].text, set.map(str::to_owned), code.get(find(code, 0, "=") + 1..code.len() - 1)) {
            ("override", Some(text), _) => self.write(scope, &text, &crate::wgsl::syntax::tokens(&text), names),
            ("override" | "const", _, Some(own)) => self.write(scope, scope.1.source, own, names),
            _ => Err(format!("`{}::{}` has no constant value", scope.1.name, item.name)),
        }
    }

    /// The name of a declaration in the text. The first call puts it there.
    fn link(&mut self, scope: Scope, item: &'static Item, code: &[Token]) -> Outcome<String> {
        if let Some(name) = self.names.get(&(scope.0, item.name)) {
            return Ok(name.clone());
        }
        let mut name = format!("wr_{}_{}", self.instances[scope.0].name, item.name);
        while self.names.values().any(|taken| *taken == name) {
            name.push('_');
        }
        self.names.insert((scope.0, item.name), name.clone());
        self.declare(scope, item, code)?;
        Ok(name)
    }

    fn declare(&mut self, scope: Scope, item: &'static Item, code: &[Token]) -> Outcome<()> {
        let source = scope.1.source;
        let text = if code[0].text == "override" {
            let head = self.write(scope, source, &code[1..find(code, 0, "=").min(code.len() - 1)], Names::Linked)?;
            format!("const {head} = {};", self.initializer(scope, item, code, Names::Linked)?)
        } else {
            self.write(scope, source, code, Names::Linked)?
        };
        if let Some((binding, _)) = attribute(code, "group").and_then(|(_, rest)| attribute(rest, "binding")) {
            let binding = self.number(scope, source, binding)?;
            self.resolved.bindings.insert(binding);
        }
        self.written.entry(scope.0).or_default().insert(item.at, format!("\n{}{text}\n", scope.1.comment_on(item)));
        Ok(())
    }

    /// `code` as plain WGSL, with the blanks and comments that it has in `source`.
    fn write<'t>(&mut self, scope: Scope, source: &str, mut code: &'t [Token<'t>], names: Names) -> Outcome<String> {
        let (mut text, mut is_settled) = (String::new(), false);
        while let [token, rest @ ..] = code {
            let (written, rest) = if let Some(branch) = Branch::at(code) {
                let (body, rest) = statement(branch.rest);
                is_settled &= branch.continues;
                let is_taken = !is_settled && branch.condition.map_or(Ok(true), |c| self.holds(scope, source, c))?;
                is_settled |= is_taken;
                (if is_taken { self.write(scope, source, body, names)? } else { String::new() }, rest)
            } else if [token.text, text_at(rest, 0)] == ["@", "unroll"] {
                let (body, rest) = statement(&rest[1..]);
                (self.unroll(scope, source, body)?, rest)
            } else if let Some(meaning) =
                token.is_global().then(|| self.look_up(scope, token.text)).transpose()?.flatten()
            {
                match (meaning, rest) {
                    (Meaning::Module(module), [Token { text: "::", .. }, member, rest @ ..]) => {
                        let meaning = self.member(module, member.text)?;
                        (self.refer(meaning, names)?, rest)
                    }
                    (meaning, _) => (self.refer(meaning, names)?, rest),
                }
            } else {
                (token.text.to_owned(), rest)
            };
            if let Some(next) = rest.first().filter(|_| !written.is_empty()) {
                text.extend([&written, &source[code[code.len() - rest.len() - 1].end()..next.at]]);
            } else {
                text += &written;
            }
            code = rest;
        }
        Ok(text)
    }

    fn refer(&mut self, meaning: Meaning, names: Names) -> Outcome<String> {
        match (meaning, names) {
            (Meaning::Declared(scope, item, code), Names::Linked) => self.link(scope, item, code),
            (Meaning::Declared(scope, item, code), _) => evaluate(&self.initializer(scope, item, code, names)?),
            (Meaning::Outside(name), _) => Ok(name),
            (Meaning::Module((_, module)), _) => Err(format!("the module `{}` stands for no value", module.name)),
        }
    }

    /// Writes out `for (var i = 0u; i < COUNT; i++) { … }`. naga guards every loop with a counter that stops drivers
    /// from unrolling it, and arrays stay in registers only when their indices are constants.
    fn unroll(&mut self, scope: Scope, source: &str, code: &[Token]) -> Outcome<String> {
        let (header, body) = code.split_at(find(code, 0, "{"));
        let words: Vec<&str> = header.iter().map(|token| token.text).collect();
        let counter = match words[..] {
            ["for", "(", "var", a, "=", "0u", ";", b, "<", .., ";", c, "+", "+", ")"] if a == b && b == c => a,
            _ => return Err(format!("`{}` cannot unroll `{}`", scope.1.name, words.join(" "))),
        };
        if body.iter().any(|token| token.kind != Kind::Other && matches!(token.text, "break" | "continue")) {
            return Err(format!("`{}` cannot unroll a loop that holds `break` or `continue`", scope.1.name));
        }
        let count = &header[9..header.len() - 5];
        let turns = self.number(scope, source, count)?;
        if turns > self.entry.longest_unrolled {
            let count: String = count.iter().map(|token| token.text).collect();
            return Ok(format!(
                "/* too long to unroll: {count} */ {}",
                self.write(scope, source, code, Names::Linked)?
            ));
        }
        let body = self.write(scope, source, &body[1..], Names::Linked)?;
        Ok((0..turns).map(|turn| format!("{{ const {counter} = {turn}u; {body} ")).collect())
    }
}
