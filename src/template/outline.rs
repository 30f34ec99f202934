//! One walk over a template's tags. It notes what they name, and refuses source that Jinja would
//! misread, report at the wrong place, or crash on.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use minijinja::machinery::Token::{
    self, Assign, BlockEnd, BracketClose, BracketOpen, Comma, Dot, Ident, Mod, ParenClose,
    ParenOpen, Pipe, Plus, Str, Tilde, VariableEnd, VariableStart,
};
use minijinja::machinery::tokenize;
use minijinja::syntax::SyntaxConfig;

use super::piece::{Form, Piece, Role};
use crate::conflict;
use crate::error::Problem;

// Jinja compiles `a + b + c …` and a chain of `elif`s by recursion, with no limit of its own.
const MAX_TAG_LENGTH: usize = 4096;
const MAX_ELIFS: usize = 500;
// Each block takes kilobytes once compiled, and compiling uses no fuel.
const MAX_BLOCKS: usize = 500;

const LOADING_KEYWORDS: [&str; 4] = ["extends", "from", "import", "include"];

pub(super) const RAW_HINT: &str =
    "text that only looks like Jinja goes between `{% raw %}` and `{% endraw %}`";

/// A problem, and the part of the source that has it.
pub(super) type Located = (Range<usize>, Problem);

#[derive(Default)]
pub(super) struct Outline {
    /// Each variable and keyword, with the ends of the first and the last tag that have it.
    names: HashMap<String, [usize; 2]>,
    /// For each use of `vars`, the name that it spells out, if it does.
    pub(super) variables: Vec<Option<String>>,
    /// The variables of `set` and `for`.
    pub(super) assigned: Vec<String>,
    pub(super) macros: Vec<String>,
    /// The string literals in `include`, `import` and `extends` tags.
    pub(super) templates: Vec<String>,
    /// Whether one of those tags may load a template that it does not spell out.
    pub(super) computes_template: bool,
    /// The template that this one extends, if its name is a string literal.
    pub(super) parent: Option<String>,
    /// Each block, with the offset of its tag unless it is inside another.
    pub(super) blocks: Vec<(String, Option<usize>)>,
    /// The function and the offset of each call that gives what plain text cannot hold.
    pub(super) calls_beyond_text: Vec<(String, usize)>,
    /// Whether it does anything with the request, or what comes of it, but print it whole.
    pub(super) inspects_request: bool,
    /// Whether it prints the request inside a construct, which may capture it.
    hands_request_on: bool,
    /// The statements that change what later ones do, by the ends of their tags.
    effects: BTreeMap<usize, Effect>,
    elifs: usize,
    /// Whether it extends another whatever its conditions are.
    is_child: bool,
}

/// What a `set`, a `break`, a `continue` or an `extends` reaches.
#[derive(Default)]
struct Effect {
    /// The end of the tag that opens the construct which confines it, such as a loop.
    scope: Option<usize>,
    /// The variable that it sets, if it changes nothing else.
    variable: Option<String>,
}

/// The opening tag of each construct around a tag, and whether the tag is past its first branch.
type Enclosing<'a> = [(&'a Piece<'a>, bool)];

impl Outline {
    pub(super) fn read(source: &str, pieces: &[Piece]) -> Result<Self, Located> {
        check_conflicts(source, pieces)?;
        let (mut outline, mut open) = (Self::default(), Vec::new());
        for piece in pieces {
            outline.check(piece, &open).map_err(|problem| (blamed_part(piece), problem))?;
            if matches!(piece.form, Form::Expression | Form::Statement) {
                let tokens = Vec::from_iter(tokens(piece).map(|(token, _)| token));
                check_cycle(&tokens).map_err(|problem| (blamed_part(piece), problem))?;
                outline.note_statement(piece, &tokens, &open);
                outline.note_names(piece, &tokens, open.is_empty());
            }
            match (piece.role(), open.last_mut()) {
                (None, _) if piece.is_closed => {}
                (Some(Role::Opens), _) => open.push((piece, false)),
                (Some(Role::Branches), Some((_, has_branched))) => *has_branched = true,
                (Some(Role::Closes), Some((opening, _))) if piece.closes(opening) => _ = open.pop(),
                // Jinja explains a tag that is badly formed or out of place, and stops there.
                _ => return Ok(outline),
            }
        }
        let Some((tag @ Piece { keyword: Some(keyword), .. }, _)) = open.last() else {
            return Ok(outline);
        };
        let hint = format!("add `{{% end{keyword} %}}`; {RAW_HINT}");
        Err((tag.range.clone(), Problem::new("this tag has no end", hint)))
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names.contains_key(name)
    }

    /// Whether it may do more with a placeholder than print it from its top level.
    pub(super) fn handles_unknowns(&self) -> bool {
        let mut names = ["shell", "cache_point", "role", "media"].iter().chain(&LOADING_KEYWORDS);
        self.inspects_request || self.hands_request_on || names.any(|name| self.has(name))
    }

    /// Whether a statement inside `span` changes what happens outside it.
    pub(super) fn has_effect_beyond(&self, span: Range<usize>) -> bool {
        let is_local = |name: &String| self.names[name].iter().all(|at| span.contains(at));
        self.effects.range(span.clone()).any(|(_, Effect { scope, variable })| {
            scope.is_none_or(|scope| scope < span.start) && !variable.as_ref().is_some_and(is_local)
        })
    }

    fn check(&self, piece: &Piece, open: &Enclosing) -> Result<(), Problem> {
        check_delimiters(piece)?;
        let is_output = match piece.form {
            Form::Text | Form::RawText => self.is_child && !piece.text.trim().is_empty(),
            form => self.is_child && (form == Form::Expression || piece.keyword == Some("include")),
        };
        let is_long = !piece.is_text() && piece.text.len() > MAX_TAG_LENGTH;
        let (message, hint) = match piece.keyword {
            _ if is_output && innermost(open, &["block", "macro", "set"]).is_none() => (
                "after `extends`, text outside a block would be left out".to_owned(),
                "move it into a block, where `{{ super() }}` keeps the parent's text",
            ),
            _ if is_long && code_length(piece) > MAX_TAG_LENGTH => (
                format!("this tag has more than the limit of {MAX_TAG_LENGTH} characters of code"),
                "check that it is closed, or split it with `{% set %}`",
            ),
            Some("elif") if self.elifs == MAX_ELIFS => (
                format!("this file has more than the limit of {MAX_ELIFS} `elif` tags"),
                "look the text up in a mapping instead",
            ),
            Some("block") if self.blocks.len() == MAX_BLOCKS => (
                format!("this file has more than the limit of {MAX_BLOCKS} blocks"),
                "keep a block only where another template replaces it",
            ),
            Some(jump @ ("break" | "continue")) => return check_jump(jump, open),
            _ => return Ok(()),
        };
        Err(Problem::new(message, hint))
    }

    fn note_statement(&mut self, tag: &Piece, tokens: &[Token], open: &Enclosing) {
        let Range { start, end } = tag.range;
        let scope = || innermost(open, &["block", "call", "for", "macro", "with"]);
        let effect = |variable| Effect { scope: scope().map(|tag| tag.range.end), variable };
        match (tag.keyword, tokens.get(2..).unwrap_or_default()) {
            (Some("set"), [Ident(name), Assign | Pipe | BlockEnd, ..]) => {
                self.assigned.push((*name).to_owned());
                self.effects.insert(end, effect(Some((*name).to_owned())));
            }
            // A namespace outlasts every construct.
            (Some("set"), [_, Dot, ..]) => _ = self.effects.insert(end, Effect::default()),
            (Some("set" | "break" | "continue"), _) => _ = self.effects.insert(end, effect(None)),
            (Some("for"), [Ident(name), ..]) => self.assigned.push((*name).to_owned()),
            (Some("macro"), [Ident(name), ..]) => self.macros.push((*name).to_owned()),
            (Some("elif"), _) => self.elifs += 1,
            (Some("block"), [Ident(name), ..]) => {
                let is_outermost = innermost(open, &["block"]).is_none();
                self.blocks.push(((*name).to_owned(), is_outermost.then_some(start)));
            }
            (Some("extends"), rest) => {
                self.effects.insert(end, Effect::default());
                self.is_child |= innermost(open, &["if"]).is_none();
                if let ([name, BlockEnd], false) = (rest, self.has("extends")) {
                    self.parent = string(name);
                }
            }
            _ => {}
        }
        if tag.keyword.is_some_and(|keyword| LOADING_KEYWORDS.contains(&keyword)) {
            let is_operator = |token: &Token| matches!(token, Tilde | Plus | Mod | Pipe);
            let names = Vec::from_iter(tokens.iter().filter_map(string));
            self.computes_template |= names.is_empty() || tokens.iter().any(is_operator);
            self.templates.extend(names);
        }
    }

    fn note_names(&mut self, tag: &Piece, tokens: &[Token], is_top_level: bool) {
        let Range { start, end } = tag.range;
        for at in 0..tokens.len() {
            let [before, Ident(name), after @ ..] = &tokens[at..] else { continue };
            match (before, *name, after) {
                (Dot | Ident("macro"), ..) => continue,
                (VariableStart, "request", [VariableEnd]) => self.hands_request_on |= !is_top_level,
                (_, "request" | "args" | "schedule", _) => self.inspects_request = true,
                (_, "vars", _) => self.variables.push(variable_name(after).map(str::to_owned)),
                (_, "media", [ParenOpen, ..]) | (_, "role", [ParenOpen, Str("assistant"), ..]) => {
                    self.calls_beyond_text.push(((*name).to_owned(), start));
                }
                _ => {}
            }
            self.names.entry((*name).to_owned()).or_insert([end; 2])[1] = end;
        }
    }
}

/// A tag's tokens, each with its length, up to the first error.
fn tokens<'a>(tag: &Piece<'a>) -> impl Iterator<Item = (Token<'a>, usize)> + use<'a> {
    let tokens = tokenize(tag.text, false, SyntaxConfig::default()).map_while(Result::ok);
    tokens.map(|(token, span)| (token, (span.end_offset - span.start_offset) as usize))
}

fn string(token: &Token) -> Option<String> {
    match token {
        Str(text) => Some((*text).to_owned()),
        Token::String(text) => Some(text.to_string()),
        _ => None,
    }
}

/// The `NAME` in what follows `vars`: `.NAME`, `["NAME"]` or `.get("NAME")`.
fn variable_name<'a>(tokens: &[Token<'a>]) -> Option<&'a str> {
    match *tokens {
        [BracketOpen, Str(name), BracketClose, ..]
        | [Dot, Ident("get"), ParenOpen, Str(name), ParenClose | Comma, ..] => Some(name),
        [Dot, Ident(_), ParenOpen, ..] => None,
        [Dot, Ident(name), ..] => Some(name),
        _ => None,
    }
}

/// The nearest construct with one of these keywords. The `else` of a loop is outside that loop.
fn innermost<'a>(open: &Enclosing<'a>, keywords: &[&str]) -> Option<&'a Piece<'a>> {
    let is_wanted = |(tag, has_branched): &&(&Piece, bool)| match tag.keyword {
        Some("for") if *has_branched => false,
        keyword => keywords.contains(&keyword.unwrap_or_default()),
    };
    open.iter().rfind(is_wanted).map(|(tag, _)| *tag)
}

/// The whole of a piece, or only the opening delimiter of one that may have run on by mistake.
fn blamed_part(piece: &Piece) -> Range<usize> {
    match piece.is_closed && piece.form != Form::Comment {
        true => piece.range.end - piece.text.trim_start().len()..piece.range.end,
        false => piece.range.start..piece.range.start + 2,
    }
}

fn check_conflicts(source: &str, pieces: &[Piece]) -> Result<(), Located> {
    let is_raw = |offset| {
        pieces[pieces.partition_point(|piece| piece.range.end <= offset)].form == Form::RawText
    };
    let Some(offset) = conflict::find(source, is_raw) else { return Ok(()) };
    let hint = "finish the merge, or put markers that are text in `{% raw %}`";
    Err((offset..offset + "<<<<<<<".len(), conflict::problem(hint)))
}

fn check_delimiters(tag: &Piece) -> Result<(), Problem> {
    let (opening, closing) = match tag.form {
        // Text such as `${#files[@]}` starts a comment, which runs to the end of the next real one.
        Form::Comment if tag.is_closed && tag.text[2..].contains("{#") => {
            let message =
                "this `{#` starts a comment that holds another, so the text between would be lost";
            return Err(Problem::new(message, RAW_HINT));
        }
        _ if tag.is_closed => return Ok(()),
        Form::Comment => ("{#", "#}"),
        Form::Expression => ("{{", "}}"),
        _ => ("{%", "%}"),
    };
    if tag.text[2..].split_once(closing).is_some_and(|(inside, _)| !inside.contains(opening)) {
        return Ok(());
    }
    // Jinja would blame the end of the file, or whatever first fails to read as code.
    let hint = format!("close it with `{closing}`; {RAW_HINT}");
    Err(Problem::new(format!("this `{opening}` is never closed"), hint))
}

/// The length of a tag's code, not counting strings and white space.
fn code_length(tag: &Piece) -> usize {
    let code = tokens(tag).skip(1).filter(|(token, _)| string(token).is_none());
    code.map(|(_, length)| length).sum()
}

/// Jinja would panic, and so name no line.
fn check_cycle(tokens: &[Token]) -> Result<(), Problem> {
    if tokens.windows(4).any(|call| matches!(call, [Dot, Ident("cycle"), ParenOpen, ParenClose])) {
        let hint = "name them, as in `loop.cycle(\"odd\", \"even\")`";
        return Err(Problem::new("`cycle` has no values", hint));
    }
    Ok(())
}

/// Jinja would jump out of a block without closing it, and then lose text or panic.
fn check_jump(jump: &str, open: &Enclosing) -> Result<(), Problem> {
    let keywords = ["autoescape", "block", "call", "filter", "for", "macro", "set", "with"];
    let message = match innermost(open, &keywords).and_then(|tag| tag.keyword) {
        Some("for") => return Ok(()),
        Some(keyword) => format!("`{jump}` cannot leave the `{keyword}` block"),
        None => format!("`{jump}` is outside a loop"),
    };
    Err(Problem::new(message, "move it into the loop's own body, or filter with `for … if …`"))
}
