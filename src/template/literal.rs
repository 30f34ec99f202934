//! Writing any text as a template that a person can read, and that renders to just that text.

use crate::escape;

/// What Jinja would act on, and what would be taken for an unresolved merge.
const SPECIAL_SYNTAX: [&str; 5] = ["{{", "{%", "{#", "<<<<<<<", ">>>>>>>"];

/// Each line keeps its number, and a tag may come straight before or after the result.
pub(crate) fn literal(mut text: &str) -> String {
    let mut template = String::with_capacity(text.len());
    while !text.is_empty() {
        let (visible, rest) =
            text.split_at(text.find(escape::is_unprintable).unwrap_or(text.len()));
        template.extend(visible.split_inclusive("\n\n").map(paragraph));
        // A file would lose some of these characters, and a reviewer would see none of them.
        text = rest.trim_start_matches(escape::is_unprintable);
        if let hidden @ 1.. = rest.len() - text.len() {
            template += &format!("{{{{ {} }}}}", escape::quoted(&rest[..hidden]));
        }
    }
    template
}

/// Puts `raw` around the words from the first that is active to the last. Both tags touch a word,
/// so neither is on a line that vanishes.
fn paragraph(text: &str) -> String {
    // A `{` at the very end would become part of the next tag's delimiter.
    let last_brace = text.strip_suffix('{').map(str::len);
    let found = SPECIAL_SYNTAX.iter().flat_map(|active| [text.find(active), text.rfind(active)]);
    let offsets = found.flatten().chain(last_brace);
    let Some((first, last)) = offsets.clone().min().zip(offsets.max()) else {
        return text.to_owned();
    };
    let last_line = text[last..].lines().next().unwrap_or_default();
    let closing = last + last_line.find('}').unwrap_or(0);

    let is_in_a_word = |c: char| !c.is_whitespace() && c != '`';
    let before = text[..first].trim_end_matches(is_in_a_word);
    let after = text[closing..].trim_start_matches(is_in_a_word);
    // An `endraw` in the text is cut in two, so that it ends nothing.
    let inside = text[before.len()..text.len() - after.len()]
        .replace("endraw", "end{% endraw %}{% raw %}raw");
    format!("{before}{{% raw %}}{inside}{{% endraw %}}{after}")
}
