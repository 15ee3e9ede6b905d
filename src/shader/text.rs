//! The few rewrites of WGSL text that stand in for a module system.

use std::collections::{HashMap, HashSet};

/// The words and punctuation of `source` with their byte offsets, without comments.
fn tokens(source: &str) -> Vec<(usize, &str)> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let until = |end: &dyn Fn(char) -> bool| rest.find(end).unwrap_or(rest.len());
        let is_word = |c: char| c.is_alphanumeric() || c == '_' || !(c.is_ascii() || c.is_whitespace());
        let (length, is_token) = if rest.starts_with("//") {
            (until(&|c| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')), false)
        } else if rest.starts_with("/*") {
            (block_comment_length(rest), false)
        } else if first.is_ascii_digit() {
            (until(&|c| !is_word(c) && c != '.'), true)
        } else if is_word(first) {
            (until(&|c| !is_word(c)), true)
        } else {
            (first.len_utf8(), !first.is_whitespace())
        };
        if is_token {
            found.push((at, &rest[..length]));
        }
        at += length;
    }
    found
}

/// Block comments nest.
fn block_comment_length(text: &str) -> usize {
    let (mut depth, mut at) = (0, 0);
    while let Some(pair) = text.as_bytes().get(at..at + 2) {
        match pair {
            b"/*" => (depth, at) = (depth + 1, at + 2),
            b"*/" if depth == 1 => return at + 2,
            b"*/" => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    text.len()
}

/// Whether the code, comments aside, has a token that `matches`.
pub(super) fn mentions(source: &str, matches: impl Fn(&str) -> bool) -> bool {
    tokens(source).into_iter().any(|(_, token)| matches(token))
}

/// Whether the code calls `name` with arguments.
pub(super) fn calls(source: &str, name: &str) -> bool {
    tokens(source).windows(3).any(|three| [three[0].1, three[1].1] == [name, "("] && three[2].1 != ")")
}

/// Puts each text in at its offset. The offsets ascend.
fn insert<'a>(source: &str, insertions: impl IntoIterator<Item = (usize, &'a str)>) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (at, text) in insertions {
        result.extend([&source[copied..at], text]);
        copied = at;
    }
    result + &source[copied..]
}

/// Puts `prefix` before every name that `source` declares at module scope, wherever that name is used.
pub(super) fn prefix_names(source: &str, prefix: &str) -> String {
    let tokens = tokens(source);
    let text = |index: usize| tokens.get(index).map_or("", |token| token.1);
    let (mut declared, mut uses) = (HashSet::new(), Vec::new());
    let (mut depth, mut in_struct) = (0, false);
    for (index, &(at, token)) in tokens.iter().enumerate() {
        match token {
            "{" => depth += 1,
            "}" => (depth, in_struct) = (depth - 1, false),
            "var" if depth == 0 && text(index + 1) == "<" => {
                declared.extend((index..tokens.len()).find(|&i| text(i) == ">").map(|i| text(i + 1)));
            }
            "fn" | "struct" | "alias" | "const" | "var" if depth == 0 => {
                in_struct = token == "struct";
                declared.insert(text(index + 1));
            }
            // Members, swizzles and attributes live in other namespaces.
            _ if matches!(text(index.wrapping_sub(1)), "." | "@") || (in_struct && text(index + 1) == ":") => {}
            _ => uses.push((at, token)),
        }
    }
    insert(source, uses.into_iter().filter(|(_, token)| declared.contains(token)).map(|(at, _)| (at, prefix)))
}

/// Writes each alias of an array out wherever it is used.
///
/// naga takes such an alias for a type of its own. Its validator lets the two mix, and its SPIR-V is then invalid.
pub(super) fn expand_array_aliases(source: &str) -> String {
    let tokens = tokens(source);
    let text = |index: usize| tokens.get(index).map_or("", |token| token.1);
    let (mut aliases, mut shadowed) = (HashMap::new(), HashSet::new());
    for (index, &(_, token)) in tokens.iter().enumerate() {
        if token == "alias" {
            let end = (index..tokens.len()).find(|&i| text(i) == ";").unwrap_or(tokens.len());
            aliases.insert(text(index + 1), tokens.get(index + 3..end).unwrap_or_default());
        } else if matches!(text(index.wrapping_sub(1)), "let" | "var" | "const" | ".") || text(index + 1) == ":" {
            shadowed.insert(token);
        }
    }
    // A name that a variable or member also has is left alone.
    aliases.retain(|name, _| !shadowed.contains(name));

    // Aliases form no cycle, since naga has parsed the operator.
    fn expand(token: &str, aliases: &HashMap<&str, &[(usize, &str)]>) -> String {
        aliases.get(token).map_or(token.into(), |ty| ty.iter().map(|token| expand(token.1, aliases)).collect())
    }
    let expanded = aliases.keys().map(|&name| (name, expand(name, &aliases)));
    let arrays: HashMap<&str, String> = expanded.filter(|(_, ty)| ty.starts_with("array<")).collect();
    let (mut result, mut copied) = (String::new(), 0);
    for (index, &(at, token)) in tokens.iter().enumerate() {
        if let Some(ty) = arrays.get(token).filter(|_| text(index.wrapping_sub(1)) != "alias") {
            result.extend([&source[copied..at], ty]);
            copied = at + token.len();
        }
    }
    result + &source[copied..]
}

/// Adds `base` to every binding number.
pub(super) fn shift_bindings(source: &str, base: u32) -> String {
    let addition = format!("{base} + ");
    let tokens = tokens(source);
    let attributes = tokens.windows(4).filter(|four| [four[0].1, four[1].1, four[2].1] == ["@", "binding", "("]);
    insert(source, attributes.map(|four| (four[3].0, addition.as_str())))
}

/// Splits off the directives that must open a module. The rest keeps its line numbers.
pub(super) fn split_directives(source: &str) -> (Vec<String>, String) {
    let (mut directives, mut end) = (Vec::new(), 0);
    for statement in tokens(source).split_inclusive(|token| token.1 == ";") {
        let (first, last) = (statement[0], statement[statement.len() - 1]);
        if !matches!(first.1, "enable" | "requires" | "diagnostic") || last.1 != ";" {
            break;
        }
        end = last.0 + 1;
        directives.push(source[first.0..end].to_owned());
    }
    (directives, "\n".repeat(source[..end].matches('\n').count()) + &source[end..])
}

/// Longer loops can take software adapters minutes to compile when written out.
pub(super) const LONGEST_UNROLLED: u32 = 32;

/// Writes out each loop of the form `for (var i = 0u; i < BOUND; i++) { // unrolled`, where `BOUND` is a
/// constant with a literal value of at most `longest`.
///
/// The files mean the same without this. But naga guards every loop with a counter that stops drivers
/// from unrolling it, and arrays stay in registers only when their indices are constants.
pub(super) fn unroll(source: &str, longest: u32) -> String {
    let constants: HashMap<&str, u32> = source
        .lines()
        .filter_map(|line| line.strip_prefix("const ")?.strip_suffix("u;")?.split_once(" = "))
        .filter_map(|(name, value)| Some((name, value.parse().ok().filter(|&bound| bound <= longest)?)))
        .collect();
    let mut result = String::new();
    unroll_lines(&source.lines().collect::<Vec<_>>(), &constants, &mut result);
    result
}

fn unroll_lines(mut lines: &[&str], constants: &HashMap<&str, u32>, result: &mut String) {
    while let Some((line, rest)) = lines.split_first() {
        let marked = line.strip_suffix("++) { // unrolled").and_then(|header| {
            let (indent, header) = header.split_once("for (var ")?;
            let (counter, header) = header.split_once(" = 0u; ")?;
            let bound = *constants.get(header.split_once(" < ")?.1.split_once(';')?.0)?;
            let end = rest.iter().position(|line| line.strip_prefix(indent) == Some("}"))?;
            Some((indent, counter, bound, end))
        });
        let Some((indent, counter, bound, end)) = marked else {
            result.extend([line, "\n"]);
            lines = rest;
            continue;
        };
        for turn in 0..bound {
            result.push_str(&format!("{indent}{{ const {counter} = {turn}u;\n"));
            unroll_lines(&rest[..=end], constants, result);
        }
        lines = &rest[end + 1..];
    }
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
    fn aliases_of_arrays_are_written_out() {
        let head = "alias A = array<u32, 2>; alias V = vec2u; alias c = array<u32, 3>;";
        assert_eq!(
            expand_array_aliases(&format!("{head} alias B = array<A, 4>; fn f(c: c, v: V) -> B {{ A(); }} // A")),
            format!(
                "{head} alias B = array<array<u32,2>, 4>; fn f(c: c, v: V) -> array<array<u32,2>,4> {{ array<u32,2>(); }} // A"
            )
        );
        assert!(expand_array_aliases("alias A = array<u32, 2>; alias B = A; B()").ends_with("; array<u32,2>()"));
    }

    #[test]
    fn only_marked_loops_are_written_out() {
        let plain = "const N = 2u;\nfor (var i = 0u; i < N; i++) {\n  f(i);\n}\n";
        assert_eq!(unroll(plain, 2), plain);
        let marked = plain.replace("{\n", "{ // unrolled\n");
        assert_eq!(unroll(&marked, 1), marked);
        assert_eq!(unroll(&marked, 2), "const N = 2u;\n{ const i = 0u;\n  f(i);\n}\n{ const i = 1u;\n  f(i);\n}\n");
    }

    #[test]
    fn directives_leave_their_lines_behind() {
        assert_eq!(
            split_directives("// a\nenable f16;\nfn f() {}"),
            (vec!["enable f16;".into()], "\n\nfn f() {}".into())
        );
    }
}
