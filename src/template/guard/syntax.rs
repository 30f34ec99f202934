//! What can be read off an expression, without rendering it.

use std::ops::Range;

use minijinja::Environment;
use minijinja::machinery::Span;
use minijinja::machinery::ast::{BinOpKind, CallArg, Expr, Stmt};

pub(super) fn range(span: Span) -> Range<usize> {
    span.start_offset as usize..span.end_offset as usize
}

/// Where an expression is, without any parentheses around the whole of it.
///
/// Jinja's spans end in the right place. But one that has an operand on its left may start anywhere.
pub(super) fn extent(source: &str, expression: &Expr) -> Range<usize> {
    let Range { mut start, end } = range(expression.span());
    if let Some(operand) = leftmost_operand(expression) {
        let operand = extent(source, operand);
        let after = source[operand.end..].chars().take_while(|c| *c == ')' || c.is_whitespace());
        let parentheses = after.filter(|c| *c == ')');
        start = parentheses.fold(operand.start, |start, _| source[..start].trim_end().len() - 1);
    }
    start..end
}

fn leftmost_operand<'e, 'a>(expression: &'e Expr<'a>) -> Option<&'e Expr<'a>> {
    match expression {
        Expr::BinOp(operation) => Some(&operation.left),
        Expr::Call(call) => Some(&call.expr),
        Expr::Compare(chain) => Some(&chain.expr),
        Expr::Filter(filter) => filter.expr.as_ref(),
        Expr::GetAttr(lookup) => Some(&lookup.expr),
        Expr::GetItem(lookup) => Some(&lookup.expr),
        Expr::IfExpr(choice) => Some(&choice.true_expr),
        Expr::Slice(slice) => Some(&slice.expr),
        Expr::Test(test) => Some(&test.expr),
        // The `not` of `not in` and `is not` shares the span of what it negates.
        Expr::UnaryOp(not) if not.span() == not.expr.span() => leftmost_operand(&not.expr),
        _ => None,
    }
}

/// Where the operator is in the `gap` between two operands, which also holds their parentheses.
pub(super) fn operator_in(source: &str, gap: Range<usize>) -> Range<usize> {
    let is_padding = |c: char| c.is_whitespace() || "()".contains(c);
    let start = gap.end - source[gap.clone()].trim_start_matches(is_padding).len();
    start..gap.start + source[gap].trim_end_matches(is_padding).len()
}

/// The variable that a path such as `a.b[0]` starts from.
pub(super) fn root<'a>(expression: &Expr<'a>) -> Option<&'a str> {
    match expression {
        Expr::Var(variable) => Some(variable.id),
        Expr::GetAttr(lookup) => root(&lookup.expr),
        Expr::GetItem(lookup) => root(&lookup.expr),
        _ => None,
    }
}

/// The `NAME` of `vars.NAME`, `vars["NAME"]` or `vars.get("NAME")`, with or without a `default`.
pub(super) fn variable_name<'e>(expression: &'e Expr) -> Option<&'e str> {
    let (parent, name) = match expression {
        Expr::GetAttr(lookup) => (&lookup.expr, lookup.name),
        Expr::GetItem(lookup) => (&lookup.expr, text_literal(&lookup.subscript_expr)?),
        Expr::Filter(filter) if matches!(filter.name, "default" | "d") => {
            return variable_name(filter.expr.as_ref()?);
        }
        Expr::Call(call) => match (&call.expr, call.args.first()?) {
            (Expr::GetAttr(method), CallArg::Pos(key)) if method.name == "get" => {
                (&method.expr, text_literal(key)?)
            }
            _ => return None,
        },
        _ => return None,
    };
    matches!(parent, Expr::Var(parent) if parent.id == "vars").then_some(name)
}

/// Jinja for a list of lists: the variables that `command` reads, and then those of each item that
/// is written at its start.
pub(super) fn names_in_command(source: &str, command: &Expr) -> String {
    let mut first = command;
    while let Expr::BinOp(sum) = first
        && matches!(sum.op, BinOpKind::Add)
    {
        first = &sum.left;
    }
    let items = if let Expr::List(list) = first { &list.items[..] } else { &[] };
    let engine = Environment::empty();
    let names = [command].into_iter().chain(items).map(|part| {
        match engine.compile_expression(&source[extent(source, part)]) {
            Ok(part) => Vec::from_iter(part.undeclared_variables(false)),
            Err(_) => vec!["request".to_owned()],
        }
    });
    serde_json::Value::from_iter(names).to_string()
}

pub(super) fn text_literal<'e>(expression: &'e Expr) -> Option<&'e str> {
    let Expr::Const(literal) = expression else { return None };
    literal.value.as_str()
}

/// Whether the expression is `""` or `none`.
pub(super) fn prints_nothing(expression: &Expr) -> bool {
    matches!(expression, Expr::Const(literal) if literal.value.is_none())
        || text_literal(expression) == Some("")
}

pub(super) fn is_blank(body: &[Stmt]) -> bool {
    body.iter()
        .all(|statement| matches!(statement, Stmt::EmitRaw(text) if text.raw.trim().is_empty()))
}

/// Whether the author has made the expression text: with quotes, `~` or `| string`.
pub(super) fn is_written_as_text(expression: &Expr) -> bool {
    match expression {
        Expr::BinOp(sum) if matches!(sum.op, BinOpKind::Add) => {
            is_written_as_text(&sum.right) || is_written_as_text(&sum.left)
        }
        Expr::BinOp(operation) => matches!(operation.op, BinOpKind::Concat),
        Expr::Filter(filter) => filter.name == "string",
        _ => text_literal(expression).is_some(),
    }
}

/// Whether the expression is a literal, or can only give a number or a boolean.
pub(super) fn is_plain(expression: &Expr) -> bool {
    use BinOpKind::{Add, Concat, Mul, ScAnd, ScOr};
    match expression {
        Expr::BinOp(operation) => !matches!(operation.op, Add | Concat | Mul | ScAnd | ScOr),
        Expr::Compare(_) | Expr::Const(_) | Expr::Test(_) | Expr::UnaryOp(_) => true,
        Expr::List(list) => list.items.iter().all(is_plain),
        _ => false,
    }
}
