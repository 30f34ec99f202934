use super::*;

/// The value of the last key, as Jinja prints it.
fn last(yaml: &str) -> String {
    format!("{:?}", entries(yaml, "f").unwrap().pop().unwrap().value)
}

fn error(yaml: &str) -> String {
    entries(yaml, "f").err().expect(yaml).headline()
}

#[test]
fn a_number_is_text_unless_it_prints_as_typed() {
    assert_eq!(last("a: [3.1, 2, -3, 1.0, !!float 0.50, !!str 1]"), "[3.1, 2, -3, 1.0, 0.5, '1']");
    assert_eq!(last("a: {1: b, '2': c, 3.10: d}"), "{1: 'b', '2': 'c', '3.10': 'd'}");
    for typed in ["3.10", "1e3", "1_000", "+5", "0x1F", "007", ".inf", "-0", "12e4567", "no"] {
        assert_eq!(last(&format!("a: {typed}")), format!("'{typed}'"));
    }
}

#[test]
fn own_keys_beat_merged_ones_and_earlier_mappings_beat_later_ones() {
    let yaml = "a: &a {x: 1, y: 1}\nb: &b {x: 2, y: 2, z: 2}\nc: {y: 3, <<: [*a, *b]}";
    assert_eq!(last(yaml), "{'x': 1, 'y': 3, 'z': 2}");
    assert_eq!(entries("<<: {a: 1}\nb: 2", "f").unwrap()[0].key, "a");
}

#[test]
fn an_anchor_may_be_used_often_but_not_to_blow_the_file_up() {
    assert_eq!(last(&format!("a: &a x\nb: [{}]", "*a,".repeat(1000))).matches('x').count(), 1000);
    let doubling = (0..30).map(|n| format!("a{0}: &a{0} [*a{n}, *a{n}]\n", n + 1));
    assert!(
        error(&format!("a0: &a0 x\n{}", String::from_iter(doubling))).contains("250000 values")
    );
    let chain = (0..100).map(|n| format!("a{0}: &a{0} [*a{n}]\n", n + 1));
    assert!(error(&format!("a0: &a0 x\n{}", String::from_iter(chain))).contains("too deeply"));
    assert!(error("a: &a [*a]").contains("an alias of itself"));
}

#[test]
fn text_that_yaml_would_drop_is_an_error() {
    for (yaml, line, lost) in [
        ("a: Fix issue #12 only", 1, "#12 only"),
        ("a: Fix the bug in\n  issue #12", 2, "#12"),
        ("a:\n  - #general", 2, "#general"),
        ("a:\n- x\n# Why.\n-   #general\n- y", 4, "#general"),
        ("a:\n  b: #ff0000\nc: 1", 2, "#ff0000"),
        ("a: #bugs", 1, "#bugs"),
        ("a: !important do it", 1, "!important"),
        ("a: [x, !urgent]", 1, "!urgent"),
        ("a: !!wow x", 1, "!!wow"),
        ("a: 1\nb: &D review", 2, "&D"),
    ] {
        let expected = format!("f:{line}: YAML takes `{lost}` for ");
        assert!(error(yaml).starts_with(&expected), "{}", error(yaml));
    }
}

#[test]
fn a_real_comment_is_no_error() {
    let yaml = "#why\na: 5  # why\nb: x # why\nc: 'd #2' #why\ne: false #why\nf: |\n  g #2\n#why\n\
        h: i#2\nj: [k] #why\nl: #why\n  - 5 #why\nm: # why\n#why\nn: &n {}\no:\n- \n#why\np: b & c !d\n---\n";
    assert_eq!(last(yaml), "'b & c !d'");
}

#[test]
fn what_one_value_cannot_hold_is_an_error() {
    assert_eq!(error("a:\n  b: 1\n  b: 2"), "f:3: not valid YAML: `b` is given twice");
    assert_eq!(error("a: 1\n---\nb: 2"), "f:3: not valid YAML: it has a second document");
    assert_eq!(error("a: {{ b }}"), "f:1: not valid YAML: a key is a list or a mapping");
}
