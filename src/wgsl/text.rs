//! The only rewrites that users' WGSL undergoes. None changes what the text means.

use super::syntax::{Kind, Token, closing, find, text_at, tokens};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// Whether the code uses, and does not declare, a name that `matches`.
pub(super) fn mentions(source: &str, matches: impl Fn(&str) -> bool) -> bool {
    free_names(&tokens(source)).into_iter().any(matches)
}

/// Whether the code calls `name` with arguments.
pub(super) fn calls(source: &str, name: &str) -> bool {
    let is_call = |three: &[Token]| [three[0].text, three[1].text] == [name, "("] && three[2].text != ")";
    tokens(source).windows(3).any(is_call)
}

/// Whether the code reads or writes a member of this name, of any struct.
pub(super) fn has_member(source: &str, name: &str) -> bool {
    tokens(source).windows(2).any(|two| [two[0].text, two[1].text] == [".", name])
}

pub(super) fn declared_names<'a>(tokens: &[Token<'a>]) -> HashSet<&'a str> {
    tokens.iter().filter(|token| token.kind == Kind::Declaration).map(|token| token.text).collect()
}

/// The built-ins, keywords and others' names that the code uses.
pub(super) fn free_names<'a>(tokens: &[Token<'a>]) -> HashSet<&'a str> {
    let declared = declared_names(tokens);
    let uses = tokens.iter().filter(|token| token.kind == Kind::Use).map(|token| token.text);
    uses.filter(|name| !declared.contains(name)).collect()
}

/// Puts each text in place of its range. The ranges ascend.
fn splice<T: AsRef<str>>(source: &str, edits: impl IntoIterator<Item = (Range<usize>, T)>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (range, text) in edits {
        result.extend([&source[copied..range.start], text.as_ref()]);
        copied = range.end;
    }
    result + &source[copied..]
}

/// Replaces each token that `picks` and that has a replacement. Locals that would capture a name in a replacement
/// are renamed out of the way.
fn substitute(source: &str, all: &[Token], replacements: &HashMap<&str, String>, picks: fn(&Token) -> bool) -> String {
    let brought: HashSet<&str> = replacements.values().flat_map(|text| tokens(text)).map(|token| token.text).collect();
    let captures = |token: &Token| token.kind == Kind::Local && brought.contains(token.text);
    let mut suffix = "_local".to_owned();
    while all.iter().any(captures) && (source.contains(&suffix) || brought.iter().any(|name| name.contains(&suffix))) {
        suffix.push('_');
    }
    let edits = all.iter().filter_map(|token| {
        let text = match replacements.get(token.text).filter(|_| picks(token)) {
            Some(text) => text.clone(),
            None => captures(token).then(|| token.text.to_owned() + &suffix)?,
        };
        Some((token.at..token.end(), text))
    });
    splice(source, edits)
}

/// Gives names of module scope new ones, wherever they are meant.
pub(super) fn rename(source: &str, renamed: &HashMap<&str, String>) -> String {
    substitute(source, &tokens(source), renamed, |token| token.is_global())
}

/// Puts `prefix` before every name that `source` declares at module scope.
pub(super) fn prefix_names(source: &str, prefix: &str) -> String {
    let tokens = tokens(source);
    let renamed = declared_names(&tokens).into_iter().map(|name| (name, format!("{prefix}{name}")));
    substitute(source, &tokens, &renamed.collect(), |token| token.is_global())
}

/// Writes each alias out wherever it is used.
///
/// naga takes an alias for a type of its own. Where its validator lets the two mix, its SPIR-V is invalid and
/// its HLSL defines one function twice.
pub(super) fn write_out_aliases(source: &str) -> String {
    /// `within` are the aliases being written out, which only an invalid source names again.
    fn written_out(ty: &[Token], aliases: &HashMap<&str, &[Token]>, within: &[&str]) -> String {
        let words = ty.iter().enumerate().map(|(index, token)| {
            let gap = if index > 0 && ty[index - 1].end() < token.at { " " } else { "" };
            let named = aliases.get(token.text).filter(|_| token.kind == Kind::Use && !within.contains(&token.text));
            let text = named.map(|ty| written_out(ty, aliases, &[within, &[token.text]].concat()));
            gap.to_owned() + text.as_deref().unwrap_or(token.text)
        });
        words.collect()
    }
    let tokens = tokens(source);
    let definition = |index| Some((text_at(&tokens, index + 1), tokens.get(index + 3..find(&tokens, index, ";"))?));
    let aliases: HashMap<_, _> =
        (0..tokens.len()).filter(|&i| tokens[i].text == "alias").filter_map(definition).collect();
    let types = aliases.iter().map(|(&name, ty)| (name, written_out(ty, &aliases, &[name])));
    substitute(source, &tokens, &types.collect(), |token| token.kind == Kind::Use)
}

/// Adds `base` to every binding number.
pub(super) fn shift_bindings(source: &str, base: u32) -> String {
    let tokens = tokens(source);
    let is_attribute = |&open: &usize| [tokens[open - 2].text, tokens[open - 1].text] == ["@", "binding"];
    let edits = (2..tokens.len()).filter(is_attribute).filter_map(|open| {
        let arguments = tokens.get(open + 1..closing(&tokens, open))?;
        let number = arguments.first()?.at..arguments.iter().rfind(|token| token.text != ",")?.end();
        Some((number.clone(), format!("{base} + ({})", &source[number])))
    });
    splice(source, edits)
}

/// Splits off the directives that must open a module. The rest keeps its line numbers.
pub(super) fn split_directives(source: &str) -> (Vec<String>, String) {
    let (mut directives, mut end) = (Vec::new(), 0);
    for statement in tokens(source).split_inclusive(|token| token.text == ";") {
        let (first, last) = (statement[0], statement[statement.len() - 1]);
        if !matches!(first.text, "enable" | "requires" | "diagnostic") || last.text != ";" {
            break;
        }
        end = last.end();
        directives.push(statement.iter().map(|token| token.text).collect::<Vec<_>>().join(" "));
    }
    (directives, "\n".repeat(source[..end].matches('\n').count()) + &source[end..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn prefixing_spares_members_swizzles_attributes_and_comments() {
        let source = "struct S { x: f32, @size(8) size: S2 } /* x /* x */ x */ const x = 1.; const size = 2;\n\
                      var<private> v: S; fn f(s: S) -> f32 { return s.x + x + 1e5f; } // x";
        let expected = "struct p_S { x: f32, @size(8) size: S2 } /* x /* x */ x */ const p_x = 1.; const p_size = 2;\n\
                        var<private> p_v: p_S; fn p_f(s: p_S) -> f32 { return s.x + p_x + 1e5f; } // x";
        assert_eq!(prefix_names(source, "p_"), expected);
    }

    #[test]
    fn a_local_never_captures_a_prefixed_name() {
        let source = "const k = 2; fn f(p_k: i32, p_k_local: i32) -> i32 { let k = k + p_k; return k; }";
        let expected =
            "const p_k = 2; fn p_f(p_k_local_: i32, p_k_local: i32) -> i32 { let k = p_k + p_k_local_; return k; }";
        assert_eq!(prefix_names(source, "p_"), expected);
    }

    #[test]
    fn aliases_are_written_out_where_they_are_meant() {
        let source = "alias A = array<V, N - -1>; alias V = u32; fn f(V: V, N: A) { _ = A(V.A, N); }";
        let expected = "alias A = array<u32, N - -1>; alias V = u32; \
                        fn f(V: u32, N_local: array<u32, N - -1>) { _ = array<u32, N - -1>(V.A, N_local); }";
        assert_eq!(write_out_aliases(source), expected);
    }

    #[test]
    fn directives_leave_their_lines_behind() {
        assert_eq!(
            split_directives("// a\nenable f16;\nfn f() {}"),
            (vec!["enable f16 ;".into()], "\n\nfn f() {}".into())
        );
    }
}
