//! The modules, cut into their imports and declarations.

use crate::wgsl::syntax::{Kind, Token, closing, text_at, tokens};
use std::collections::BTreeMap;
use std::sync::LazyLock;

/// Some tokens of a module.
pub(super) type Code = &'static [Token<'static>];

#[derive(Debug)]
pub(crate) struct Module {
    /// Its file's path, with `::` between the parts.
    pub name: &'static str,
    pub source: &'static str,
    pub items: Vec<Item>,
}

/// One name of module scope. Several may have the same under different conditions.
#[derive(Debug)]
pub(crate) struct Item {
    pub name: &'static str,
    /// Expressions, each with the value that it must have.
    pub(super) conditions: Vec<(Code, bool)>,
    /// Where it begins in the source, with its conditions.
    pub(super) at: usize,
    pub body: Body,
}

#[derive(Debug)]
pub(crate) enum Body {
    Declaration(Code),
    Import(Import),
}

#[derive(Debug)]
pub(crate) struct Import {
    /// Of a module, or of a name in one.
    pub(super) path: String,
    /// Overrides of that module, with their values.
    pub(super) with: Vec<(&'static str, Code)>,
    #[cfg_attr(not(test), expect(dead_code, reason = "only the lint holds imports to it"))]
    pub(super) is_public: bool,
}

pub(super) static MODULES: LazyLock<BTreeMap<&str, Module>> = LazyLock::new(|| {
    let files = include!(concat!(env!("OUT_DIR"), "/modules.rs"));
    files.into_iter().map(|(name, source)| (name, Module::parse(name, source))).collect()
});

impl Module {
    pub fn named(name: &str) -> Option<&'static Self> {
        MODULES.get(name)
    }

    pub(super) fn parse(name: &'static str, source: &'static str) -> Self {
        let (mut rest, mut items): (Code, _) = (tokens(source).leak(), Vec::new());
        // The conditions of the earlier branches of an `@if`.
        let mut passed: Vec<(Code, bool)> = Vec::new();
        while let Some(&Token { at, .. }) = rest.first() {
            let branch = Branch::at(rest);
            if !branch.as_ref().is_some_and(|branch| branch.continues) {
                passed.clear();
            }
            let own = branch.as_ref().and_then(|branch| branch.condition);
            let conditions: Vec<_> = passed.iter().copied().chain(own.map(|code| (code, true))).collect();
            passed.extend(own.map(|code| (code, false)));
            let code;
            (code, rest) = statement(branch.map_or(rest, |branch| branch.rest));
            let bodies = match code.iter().find(|token| token.kind == Kind::Declaration) {
                Some(declared) => vec![(declared.text, Body::Declaration(code))],
                None => imports(code),
            };
            items.extend(bodies.into_iter().map(|(name, body)| Item {
                name,
                conditions: conditions.clone(),
                at,
                body,
            }));
        }
        Self { name, source, items }
    }

    /// The comment lines that stand right above `item`.
    pub(super) fn comment_on(&self, item: &Item) -> &'static str {
        let before = &self.source[..item.at];
        let lines = before.split_inclusive('\n').rev().take_while(|line| line.starts_with("//"));
        &before[before.len() - lines.map(str::len).sum::<usize>()..]
    }
}

/// `@if(…)`, `@elif(…)` or `@else`.
pub(super) struct Branch<'a> {
    pub condition: Option<&'a [Token<'a>]>,
    /// Whether it counts only if no branch before it did.
    pub continues: bool,
    /// What follows the attribute.
    pub rest: &'a [Token<'a>],
}

impl<'a> Branch<'a> {
    pub fn at(code: &'a [Token<'a>]) -> Option<Self> {
        if let [Token { text: "@", .. }, Token { text: "else", .. }, rest @ ..] = code {
            return Some(Self { condition: None, continues: true, rest });
        }
        let (condition, rest) = attribute(code, "if").or_else(|| attribute(code, "elif"))?;
        Some(Self { condition: Some(condition), continues: code[1].text == "elif", rest })
    }
}

/// If `code` opens with `@name(…)`: the arguments, and what follows.
pub(super) fn attribute<'a>(code: &'a [Token<'a>], name: &str) -> Option<(&'a [Token<'a>], &'a [Token<'a>])> {
    let close = ([text_at(code, 0), text_at(code, 1)] == ["@", name]).then(|| closing(code, 2))?;
    Some((code.get(3..close)?, code.get(close + 1..)?))
}

/// Splits off the first statement or declaration.
pub(super) fn statement<'a>(code: &'a [Token<'a>]) -> (&'a [Token<'a>], &'a [Token<'a>]) {
    let mut end = 0;
    while let Some(token) = code.get(end) {
        end = 1 + if matches!(token.text, "(" | "{") { closing(code, end) } else { end };
        if token.text == ";" || (token.text == "{" && !matches!(text_at(code, end), "else" | ";")) {
            break;
        }
    }
    code.split_at(end.min(code.len()))
}

/// The names that `@with(…) public import a::b::{c, d as e};` brings.
fn imports(code: Code) -> Vec<(&'static str, Body)> {
    let (with, code) = attribute(code, "with").unwrap_or((&[], code));
    let with = with.split(|token| token.text == ",").filter_map(|pair| Some((pair.first()?.text, pair.get(2..)?)));
    let is_public = text_at(code, 0) == "public";
    let words: Vec<&str> = code.iter().skip(1 + usize::from(is_public)).map(|token| token.text).collect();
    let (stem, leaves) = words.split_at(words.iter().position(|&word| word == "{").unwrap_or(0));
    let leaves = leaves.split(|word| matches!(*word, "{" | "," | "}" | ";"));
    let import = |leaf: &[&'static str]| {
        let path = stem.concat() + &leaf.split(|&word| word == "as").next()?.concat();
        Some((*leaf.last()?, Body::Import(Import { path, with: with.clone().collect(), is_public })))
    };
    leaves.filter_map(import).collect()
}
