//! The one rule that we add to Jinja's handling of white space.
//!
//! A line vanishes if it holds nothing but statements or comments, and none of them has a `-` or a
//! `+`. What an `include`, a `block`, a `filter` or a `call` prints there still ends its line.
//!
//! If the `endif` of `A{% if false %}⏎!⏎{% endif %}⏎B` lost its line break, the prompt would be `AB`.
//! So a line that Jinja can jump to from the middle of another keeps that break, and loses the one
//! before it instead where that joins nothing.

use std::mem;
use std::ops::Range;

use super::edits::Edits;
use super::piece::{Form, Piece, Role};

// Each pair is inserted just inside the delimiters of a statement, and so puts a construct around
// it. A `-` on either delimiter keeps its effect. The engine defines the names that they use.
const END_LINE: [&str; 2] = [" filter _end_line %}{%", "%}{% endfilter "];
/// Jinja drops a file's last line break. A prompt keeps its own, so that break is printed from a
/// variable, which is empty only for a file that is included within a line.
const WITHIN_LINE: [&str; 2] = [" with _last_line_break = '' %}{%", "%}{% endwith "];

/// One tag of a construct such as `for … break … else … endfor`, and the index of its line among
/// those that have tags.
type Tag<'a> = (&'a Piece<'a>, usize);

/// For each line that has tags, the white space around them, with its line break. It is empty if
/// the line stays.
type Gaps = [Vec<Range<usize>>];

/// Adds the edits that make Jinja follow the rule. They leave each line its number.
pub(super) fn add_edits(source: &str, pieces: &[Piece], edits: &mut Edits) {
    let tags = Vec::from_iter(pieces.iter().filter(|piece| !piece.is_text() && piece.is_closed));
    let share_a_line =
        |left: &&Piece, right: &&Piece| !source[left.range.end..right.range.start].contains('\n');
    let lines = Vec::from_iter(tags.chunk_by(share_a_line));
    let constructs = constructs(&lines);
    let mut gaps = Vec::from_iter(lines.iter().map(|line| gaps_if_vanishing(source, line)));
    let kept = keep_jump_targets(source, &constructs, &mut gaps);
    let loses_line_break =
        |line: usize| gaps[line].last().is_some_and(|gap| source[gap.clone()].ends_with('\n'));

    for tags in &constructs {
        let ((opening, _), (closing, line)) = (tags[0], tags[tags.len() - 1]);
        let wrapper = match opening.keyword {
            Some("include" | "block" | "filter" | "call") if loses_line_break(line) => END_LINE,
            Some("include") if gaps[line].is_empty() => WITHIN_LINE,
            _ => continue,
        };
        edits.wrap(opening.content().start..closing.content().end, wrapper[0], wrapper[1]);
    }
    // Inside a tag, a line break still counts as a line, and prints nothing.
    for (_, tags) in lines.iter().enumerate().filter(|(line, _)| loses_line_break(*line)) {
        edits.insert(tags[tags.len() - 1].content().end, "\n");
    }
    for tags in constructs.iter().filter(|tags| leads_to_line_breaks(source, tags, &gaps)) {
        for &(piece, line) in tags[1..].iter().filter(|(_, line)| lines[*line].len() == 1) {
            let Some(Range { start, end }) = kept[line] else { continue };
            let is_removed = gaps[line - 1].last().is_some_and(|gap| gap.end == start);
            // A `{` just before the tag would become part of its delimiter.
            if piece.role().is_some() && !is_removed && !source[..start].ends_with("{\n") {
                edits.replace(start - 1..end, "");
                edits.insert(piece.content().start, "\n");
            }
        }
    }
    let removed = gaps.iter().flatten().filter(|gap| !gap.is_empty());
    removed.for_each(|gap| edits.replace(gap.clone(), ""));
    if gaps.iter().flatten().next_back().is_none_or(|gap| gap.end < source.len()) {
        keep_last_line_break(pieces, edits);
    }
}

/// The edited source without the filter that ends lines.
pub(super) fn without_line_ends(jinja: &str) -> String {
    jinja.replace(END_LINE[0], "").replace(END_LINE[1], "")
}

/// The tags of each construct that is properly closed. An `include` is a construct of one tag.
fn constructs<'a>(lines: &[&[&'a Piece<'a>]]) -> Vec<Vec<Tag<'a>>> {
    let (mut open, mut closed) = (Vec::<Vec<Tag>>::new(), Vec::new());
    for (line, pieces) in lines.iter().enumerate() {
        for &piece in *pieces {
            let construct = match (piece.role(), piece.keyword) {
                (Some(Role::Opens), _) => Some(open.push_mut(Vec::new())),
                (Some(_), _) => open.last_mut(),
                (None, Some("include")) => Some(closed.push_mut(Vec::new())),
                (None, Some("break" | "continue")) => {
                    open.iter_mut().rfind(|tags| tags[0].0.keyword == Some("for"))
                }
                (None, _) => None,
            };
            construct.into_iter().for_each(|tags| tags.push((piece, line)));
            if piece.role() == Some(Role::Closes) {
                closed.extend(open.pop().filter(|tags| piece.closes(tags[0].0)));
            }
        }
    }
    closed
}

fn gaps_if_vanishing(source: &str, tags: &[&Piece]) -> Vec<Range<usize>> {
    if tags.iter().any(|tag| tag.form == Form::Expression || tag.signs() != [None, None]) {
        return Vec::new();
    }
    let (first, last) = (tags[0].range.start, tags[tags.len() - 1].range.end);
    let line_start = source[..first].rfind('\n').map_or(0, |index| index + 1);
    let line_end = source[last..].find('\n').map_or(source.len(), |index| last + index + 1);
    let starts = [line_start].into_iter().chain(tags.iter().map(|tag| tag.range.end));
    let ends = tags.iter().map(|tag| tag.range.start).chain([line_end]);
    let gaps = Vec::from_iter(starts.zip(ends).map(|(start, end)| start..end));
    let are_blank = gaps.iter().all(|gap| source[gap.clone()].trim_ascii().is_empty());
    if are_blank { gaps } else { Vec::new() }
}

/// Clears the gaps of each line that must keep its line break, and returns its indentation.
fn keep_jump_targets(
    source: &str,
    constructs: &[Vec<Tag>],
    gaps: &mut Gaps,
) -> Vec<Option<Range<usize>>> {
    let (mut kept, mut is_settled) = (vec![None; gaps.len()], false);
    // A line that is kept may hold the tags of other constructs, so this repeats until none is.
    while !mem::replace(&mut is_settled, true) {
        for tags in constructs {
            let targets = jump_targets(source, tags, gaps);
            for &(_, line) in targets.iter().filter(|(piece, _)| piece.role().is_some()) {
                if let Some(indentation) = mem::take(&mut gaps[line]).into_iter().next() {
                    (kept[line], is_settled) = (Some(indentation), false);
                }
            }
        }
    }
    kept
}

/// The tags of a construct that Jinja can jump to with text on the current line of output.
fn jump_targets<'t, 'a>(source: &str, tags: &'t [Tag<'a>], gaps: &Gaps) -> &'t [Tag<'a>] {
    let is_within_line = |&(piece, line): &Tag| {
        let follows_text = source[..piece.range.start].ends_with(|c| c != '\n');
        gaps[line].is_empty() && (follows_text || piece.signs()[0] == Some(b'-'))
    };
    match (tags[0].0.keyword, tags.iter().position(is_within_line)) {
        (Some("autoescape" | "raw" | "with"), _) | (_, None) => &[],
        // Only a loop jumps back to its opening tag.
        (Some("for"), _) if tags[1..].iter().any(is_within_line) => tags,
        (_, Some(first)) => &tags[first..],
    }
}

/// Whether a line break is the next thing printed after each branch of the construct.
fn leads_to_line_breaks(source: &str, tags: &[Tag], gaps: &Gaps) -> bool {
    let prints_line_break = |(piece, line): Tag| {
        let rest = &source[piece.range.end..];
        let is_stripped = piece.signs()[1] == Some(b'-')
            || ["{%-", "{{-", "{#-"].iter().any(|tag| rest.trim_start().starts_with(tag));
        gaps[line].is_empty() && rest.starts_with('\n') && !is_stripped
    };
    let (opening, closing) = (tags[0], tags[tags.len() - 1]);
    match opening.0.keyword {
        Some("if") => prints_line_break(closing),
        Some("for") => prints_line_break(closing) && prints_line_break(opening),
        _ => false,
    }
}

fn keep_last_line_break(pieces: &[Piece], edits: &mut Edits) {
    let Some((last, others)) = pieces.split_last() else { return };
    let Some(text) = last.text.strip_suffix('\n').filter(|_| last.form == Form::Text) else {
        return;
    };
    if text.trim().is_empty() && others.last().is_some_and(|tag| tag.signs()[1] == Some(b'-')) {
        return;
    }
    // A `{` just before the new tag would become part of its delimiter.
    let (text, tag) = match text.strip_suffix('{') {
        Some(text) => (text, "{{ '{' ~ _last_line_break }}"),
        None => (text, "{{ _last_line_break }}"),
    };
    edits.replace(last.range.start + text.len()..last.range.end, tag);
}
