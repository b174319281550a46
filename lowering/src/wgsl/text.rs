//! Just enough of WGSL's syntax to find a module's declarations and to replace words in them.

use std::ops::Range;

/// A name, a number or a single sign.
#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub text: &'t str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The tokens of a text, without its comments. A minus sign right before a digit is the number's.
pub(super) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut at = 0;
    std::iter::from_fn(move || {
        loop {
            let rest = text[at..].trim_start_matches(is_blank);
            let start = text.len() - rest.len();
            let (length, is_comment) = match rest.as_bytes() {
                [] => return None,
                [b'/', b'/', ..] => (rest.find(is_line_break).unwrap_or(rest.len()), true),
                [b'/', b'*', ..] => (block_comment_length(rest), true),
                [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..] => (number_length(rest), false),
                _ => (rest.find(|next| !is_in_a_name(next)).unwrap_or(rest.len()).max(1), false),
            };
            at = start + length;
            if !is_comment {
                return Some(Token { text: &text[start..at], start });
            }
        }
    })
}

fn is_blank(character: char) -> bool {
    // The two marks of writing direction count as blank space in WGSL.
    character.is_whitespace() || matches!(character, '\u{200E}' | '\u{200F}')
}

fn is_line_break(character: char) -> bool {
    matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

fn is_in_a_name(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || !(character.is_ascii() || is_blank(character))
}

/// Block comments nest.
fn block_comment_length(text: &str) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        (at, depth) = match &text.as_bytes()[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

fn number_length(text: &str) -> usize {
    let continues = |pair: &&[u8]| match pair {
        [b'e' | b'E' | b'p' | b'P', b'+' | b'-'] => true,
        _ => pair[1].is_ascii_alphanumeric() || pair[1] == b'.',
    };
    1 + text.as_bytes().windows(2).take_while(continues).count()
}

/// Copies a text, with what `replace` gives in the place of a token. That is handed the token and
/// the text after it, and may take some of that text too by moving its start.
pub(super) fn substitute(
    text: &str,
    mut replace: impl FnMut(&str, &mut &str) -> Option<String>,
) -> String {
    let (mut out, mut copied) = (String::with_capacity(text.len()), 0);
    for token in tokens(text) {
        let mut rest = &text[token.end()..];
        if token.start >= copied
            && let Some(new) = replace(token.text, &mut rest)
        {
            out += &text[copied..token.start];
            out += &new;
            copied = text.len() - rest.len();
        }
    }
    out + &text[copied..]
}

/// The first token at which a statement's syntax tree may be deeper than `limit`.
///
/// Each operator in a row adds a level, and each `else` adds several. A comma or a new statement starts a
/// new row, and a bracket holds a tree of its own.
pub(super) fn too_deep(text: &str, limit: usize) -> Option<Token<'_>> {
    /// An `else` holds a block, which holds a statement.
    const ELSE_LEVELS: usize = 4;
    /// The operators of a row so far, and the depth of its deepest bracket.
    type Row = (usize, usize);
    // For each open bracket: the row around it, and the depth of the finished rows in it.
    let (mut open, mut row, mut was_block) = (Vec::<(Row, usize)>::new(), (0, 0), false);
    tokens(text).find(|token| {
        if matches!(token.text, "," | ";") || (was_block && token.text != "else") {
            open.last_mut()
                .into_iter()
                .for_each(|(_, deepest)| *deepest = (row.0 + row.1).max(*deepest));
            row = (0, 0);
        }
        was_block = token.text == "}";
        match token.text {
            "(" | "{" => open.push((std::mem::take(&mut row), 0)),
            "[" => open.push(((std::mem::take(&mut row.0) + 1, std::mem::take(&mut row.1)), 0)),
            ")" | "}" | "]" => {
                let ((operators, inner), deepest) = open.pop().unwrap_or_default();
                row = (operators, inner.max(1 + deepest.max(row.0 + row.1)));
            }
            "," | ";" => {}
            "else" => row.0 += ELSE_LEVELS,
            text => row.0 += usize::from(!text.starts_with(is_in_a_name)),
        }
        row.0 + row.1 > limit
    })
}

/// A directive or a declaration at module scope.
pub(super) struct Item<'t> {
    /// From its first attribute to its last sign.
    pub range: Range<usize>,
    pub keyword: Token<'t>,
    /// Empty if it declares nothing.
    pub name: &'t str,
    /// The tokens after its keyword.
    pub tokens: Vec<Token<'t>>,
}

pub(super) fn items(text: &str) -> Vec<Item<'_>> {
    const DECLARING: [&str; 6] = ["alias", "const", "fn", "override", "struct", "var"];
    const OTHERS: [&str; 4] = ["const_assert", "diagnostic", "enable", "requires"];
    let (mut items, mut gathered, mut depth) = (Vec::new(), Vec::<Token>::new(), 0usize);
    for token in tokens(text) {
        gathered.push(token);
        match token.text {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > 0 || !matches!(token.text, ";" | "}") {
            continue;
        }
        let all = std::mem::take(&mut gathered);
        let is_keyword = |&at: &usize| {
            (DECLARING.contains(&all[at].text) || OTHERS.contains(&all[at].text))
                && (at == 0 || all[at - 1].text != "@")
        };
        let Some(at) = (0..all.len()).find(is_keyword) else { continue };
        let (keyword, tokens) = (all[at], all[at + 1..].to_vec());
        let mut texts = tokens.iter().map(|token| token.text);
        let name = match texts.next().filter(|_| DECLARING.contains(&keyword.text)) {
            // A variable's address space comes before its name.
            Some("<") => texts.skip_while(|&text| text != ">").nth(1),
            first => first,
        };
        let range = all[0].start..token.end();
        items.push(Item { range, keyword, name: name.unwrap_or_default(), tokens });
    }
    items
}

#[test]
fn declarations_are_found_among_comments_and_attributes() {
    let text = "enable f16; /* fn a() { /* } */ */ @group(0) @binding(0) var<storage, read> é: S; // ;
        struct S { x: f32 }; @diagnostic(off, a) fn f() { if x { let y = 1e-3 -2; } } const_assert 1 < 2;";
    let found = items(text).into_iter().map(|item| (item.keyword.text, item.name));
    let expected =
        [("enable", ""), ("var", "é"), ("struct", "S"), ("fn", "f"), ("const_assert", "")];
    assert_eq!(Vec::from_iter(found), expected);
}
