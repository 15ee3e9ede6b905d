//! Cuts WGSL into tokens, and works out by WGSL's rules of scope what each name stands for.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Where a name is declared at module scope.
    Declaration,
    /// A parameter or a name that a function declares, there or where it is used.
    Local,
    /// Any other word that is looked up: a name of module scope, a built-in or a keyword.
    Use,
    /// Punctuation, a number, or a word of another namespace, such as a member or an attribute.
    Other,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    /// Its offset in bytes.
    pub at: usize,
    pub text: &'a str,
    pub kind: Kind,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.at + self.text.len()
    }

    /// Whether it stands for a name of module scope or a built-in.
    pub fn is_global(&self) -> bool {
        matches!(self.kind, Kind::Declaration | Kind::Use)
    }
}

/// The tokens of `source`, which need not be valid. Comments are left out, and punctuation is one character each,
/// except for the modules' `::`.
pub(super) fn tokens(source: &str) -> Vec<Token<'_>> {
    let mut tokens = split(source);
    resolve(&mut tokens);
    tokens
}

/// The text of a token, or nothing past either end.
pub(super) fn text_at<'a>(tokens: &[Token<'a>], index: usize) -> &'a str {
    tokens.get(index).map_or("", |token| token.text)
}

/// The first token from `from` on that reads `text`, or the end.
pub(super) fn find(tokens: &[Token], from: usize, text: &str) -> usize {
    (from..tokens.len()).find(|&index| tokens[index].text == text).unwrap_or(tokens.len())
}

/// The token that closes the bracket or brace at `open`, or the end.
pub(super) fn closing(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let closes = |&index: &usize| {
        match tokens[index].text {
            "(" | "{" => depth += 1,
            ")" | "}" => depth -= 1,
            _ => {}
        }
        depth == 0
    };
    (open..tokens.len()).find(closes).unwrap_or(tokens.len())
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}')
}

fn is_in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || !(c.is_ascii() || is_blank(c))
}

fn split(source: &str) -> Vec<Token<'_>> {
    let mut found = Vec::new();
    let mut at = 0;
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        let until = |ends: fn(char) -> bool| rest.find(ends).unwrap_or(rest.len());
        let (length, kind) = if is_blank(first) {
            (first.len_utf8(), None)
        } else if rest.starts_with("//") {
            (until(|c| matches!(c, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')), None)
        } else if rest.starts_with("/*") {
            (block_comment_length(rest), None)
        } else if first.is_ascii_digit() {
            (until(|c| !is_in_word(c) && c != '.'), Some(Kind::Other))
        } else if is_in_word(first) {
            (until(|c| !is_in_word(c)), Some(Kind::Use))
        } else if rest.starts_with("::") {
            (2, Some(Kind::Other))
        } else {
            (first.len_utf8(), Some(Kind::Other))
        };
        found.extend(kind.map(|kind| Token { at, text: &rest[..length], kind }));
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

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Block,
    /// The header of a `for`, which ends with the block that follows it.
    For,
    Struct,
}

fn resolve(tokens: &mut [Token]) {
    // Each open scope, with the number of locals outside it.
    let mut scopes: Vec<(Scope, usize)> = Vec::new();
    // A local is in scope only after its own declaration, and a parameter only in the body.
    let (mut locals, mut waiting) = (Vec::new(), Vec::new());
    let (mut item, mut declared, mut skip_until) = ("", usize::MAX, 0);
    for index in 0..tokens.len() {
        let Token { text, kind, .. } = tokens[index];
        let (before, after) = (text_at(tokens, index.wrapping_sub(1)), text_at(tokens, index + 1));
        let is_at_top = scopes.is_empty();
        let in_struct = matches!(scopes.last(), Some((Scope::Struct, _)));
        // These take words that mean something only there.
        if (before == "@" && matches!(text, "builtin" | "interpolate")) || (text == "diagnostic" && after == "(") {
            skip_until = closing(tokens, index + 1);
        } else if matches!(text, "enable" | "requires") && is_at_top {
            skip_until = find(tokens, index, ";");
        }
        match text {
            "{" => {
                scopes.push((if is_at_top && item == "struct" { Scope::Struct } else { Scope::Block }, locals.len()));
                locals.append(&mut waiting);
            }
            "}" => {
                let block = scopes.pop();
                let header = scopes.pop_if(|scope| scope.0 == Scope::For);
                locals.truncate(header.or(block).map_or(0, |scope| scope.1));
            }
            ";" if is_at_top => waiting.clear(),
            ";" => locals.append(&mut waiting),
            _ if kind == Kind::Other => {}
            _ if index < skip_until || matches!(before, "." | "@" | "::") || (in_struct && after == ":") => {
                tokens[index].kind = Kind::Other;
            }
            _ if after == "::" => {}
            "for" => scopes.push((Scope::For, locals.len())),
            "fn" | "struct" | "alias" | "const" | "override" | "var" | "let" => {
                item = text;
                declared = if after == "<" { find(tokens, index, ">") + 1 } else { index + 1 };
            }
            _ if index == declared && is_at_top => tokens[index].kind = Kind::Declaration,
            _ if index == declared || (is_at_top && item == "fn" && after == ":") => {
                tokens[index].kind = Kind::Local;
                waiting.push(text);
            }
            _ if locals.contains(&text) => tokens[index].kind = Kind::Local,
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A letter for the kind of each `x`.
    fn kinds(source: &str) -> String {
        let named = tokens(source).into_iter().filter(|token| token.text == "x");
        named.map(|token| format!("{:?}", token.kind).remove(0)).collect()
    }

    #[test]
    fn names_follow_the_rules_of_scope() {
        assert_eq!(kinds("const x = 1; fn f() { let x = x; { _ = x; } } fn g() { _ = x; }"), "DLULU");
        assert_eq!(kinds("fn f(x: x, y: x) -> x { return x.x; }"), "LUUULO");
        assert_eq!(kinds("fn f() { for (var x = x; x < 1; x++) { if x { } _ = x; } _ = x; }"), "LULLLLU");
        assert_eq!(
            kinds("fn f() { loop { var<function> x: x; continuing { break if x; } } switch x { case x: {} } }"),
            "LULUU"
        );
        assert_eq!(kinds("struct S { @size(x) x: x } var<private> x: S; /* x /* x */ x */ // x"), "UOUD");
        assert_eq!(kinds("enable x; diagnostic(x, x); @diagnostic(x, x) fn x(@builtin(x) @x a: u32) {}"), "OOOOODOO");
    }
}
