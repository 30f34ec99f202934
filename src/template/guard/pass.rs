//! The pass over a template's syntax tree that gives each operand its guard.

use std::ops::Range;

use minijinja::machinery::ast::{
    BinOp, BinOpKind, Call, CallArg, Expr, Filter, Macro, Spanned, Stmt, Test, UnaryOpKind,
};
use minijinja::machinery::parse;
use minijinja::syntax::SyntaxConfig;

use super::operators::{self, ORDERING_FILTERS};
use super::syntax::{self, extent, range};
use super::unknowns::{FACTS, Use};
use crate::escape;
use crate::template::edits::Edits;
use crate::template::outline::Outline;

/// The edits that guard `source`. There are none if it has a syntax error, which compiling reports.
pub(crate) fn edits(source: &str, outline: &Outline, is_included: bool) -> Edits {
    let meets_unknowns = is_included || outline.handles_unknowns();
    let mut pass = Pass { source, outline, meets_unknowns, edits: Edits::default() };
    parse(source, "", SyntaxConfig::default()).iter().for_each(|root| pass.statement(root));
    pass.edits
}

struct Pass<'a> {
    source: &'a str,
    outline: &'a Outline,
    /// False for a file that no placeholder can reach, whose loops then need few guards.
    meets_unknowns: bool,
    edits: Edits,
}

/// Whether the template does anything when a condition is true, and when it is false.
type Branches = (bool, bool);
const BOTH: Branches = (true, true);

impl Pass<'_> {
    fn body(&mut self, body: &[Stmt]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::EmitRaw(_) | Stmt::Break(_) | Stmt::Continue(_) => {}
            Stmt::Template(template) => self.body(&template.children),
            Stmt::EmitExpr(tag) => self.printed(&tag.expr),
            Stmt::IfCond(tag) => {
                let has_effect = self.outline.has_effect_beyond(range(tag.span()));
                let acts = |branch| has_effect || !syntax::is_blank(branch);
                self.condition(&tag.expr, (acts(&tag.true_body), acts(&tag.false_body)));
                self.body(&tag.true_body);
                self.body(&tag.false_body);
            }
            Stmt::ForLoop(tag) => {
                self.used(&tag.iter, Use::Iterated);
                let branches = (true, !syntax::is_blank(&tag.else_body));
                tag.filter_expr.iter().for_each(|filter| self.condition(filter, branches));
                self.body(&tag.body);
                self.body(&tag.else_body);
            }
            Stmt::Set(tag) => self.passed_on(&tag.expr),
            Stmt::SetBlock(tag) => {
                self.each_passed_on(&tag.filter);
                self.body(&tag.body);
                if self.meets_unknowns && syntax::root(&tag.target).is_some() {
                    // The span runs from `set` to `endset`, and gets a statement on each side.
                    let (span, target) = (range(tag.span()), extent(self.source, &tag.target));
                    let (count, target) = (format!("_before{}", span.start), &self.source[target]);
                    let before = format!("set {count} = _assumptions() %}}{{% ");
                    let after = format!(" %}}{{% do _captured({count}, {target})");
                    self.edits.wrap(span, &before, &after);
                }
            }
            Stmt::WithBlock(tag) => {
                self.each_passed_on(tag.assignments.iter().map(|(_, value)| value));
                self.body(&tag.body);
            }
            Stmt::FilterBlock(tag) => {
                self.passed_on(&tag.filter);
                self.body(&tag.body);
            }
            Stmt::AutoEscape(tag) => {
                self.used(&tag.enabled, Use::Compared);
                self.body(&tag.body);
            }
            Stmt::Block(tag) => self.body(&tag.body),
            Stmt::Macro(tag) => self.definition(tag),
            Stmt::CallBlock(tag) => {
                self.call(&tag.call);
                self.definition(&tag.macro_decl);
            }
            Stmt::Do(tag) => self.call(&tag.call),
            Stmt::Extends(tag) => self.used(&tag.name, Use::Compared),
            Stmt::Include(tag) => self.used(&tag.name, Use::Compared),
            Stmt::Import(tag) => self.used(&tag.expr, Use::Compared),
            Stmt::FromImport(tag) => self.used(&tag.expr, Use::Compared),
        }
    }

    fn definition(&mut self, definition: &Macro) {
        self.each_passed_on(&definition.defaults);
        self.body(&definition.body);
    }

    /// Guards the expression of a `{{ … }}`, where `A if B` and `B and A` print nothing if `B` is
    /// false.
    fn printed(&mut self, expression: &Expr) {
        match expression {
            Expr::IfExpr(choice) => {
                let if_true = !syntax::prints_nothing(&choice.true_expr);
                let if_false = !choice.false_expr.iter().all(syntax::prints_nothing);
                self.printed(&choice.true_expr);
                self.condition(&choice.test_expr, (if_true, if_false));
                choice.false_expr.iter().for_each(|other| self.printed(other));
            }
            Expr::BinOp(both) if matches!(both.op, BinOpKind::ScAnd) => {
                self.condition(&both.left, (true, false));
                self.printed(&both.right);
            }
            Expr::Call(call) => self.call(call),
            _ => self.passed_on(expression),
        }
    }

    /// Guards an expression whose value is passed on as it is: printed, assigned or given to a
    /// macro.
    fn passed_on(&mut self, expression: &Expr) {
        match expression {
            Expr::Var(fact) if FACTS.contains(&fact.id) => self.guard(expression, Use::Stated),
            Expr::Var(_) | Expr::Const(_) => {}
            Expr::GetAttr(lookup) => self.maybe_undefined(&lookup.expr),
            Expr::GetItem(lookup) => {
                // A guard would hide the path from the error for a missing item.
                let is_known = !self.meets_unknowns || syntax::root(&lookup.expr) == Some("vars");
                match is_known || syntax::text_literal(&lookup.subscript_expr).is_some() {
                    true => self.maybe_undefined(&lookup.expr),
                    false => self.used(&lookup.expr, Use::Indexed),
                }
                self.used(&lookup.subscript_expr, Use::Compared);
            }
            Expr::Slice(slice) => {
                self.used(&slice.expr, Use::Iterated);
                let bounds = [&slice.start, &slice.stop, &slice.step].into_iter().flatten();
                bounds.for_each(|bound| self.used(bound, Use::Compared));
            }
            Expr::UnaryOp(operation) => match operation.op {
                UnaryOpKind::Not => self.condition(&operation.expr, BOTH),
                UnaryOpKind::Neg => self.arithmetic(&operation.expr),
            },
            Expr::BinOp(operation) => self.binary(expression, operation),
            Expr::Compare(chain) => {
                let operands = [&chain.expr].into_iter().chain(chain.ops.iter().map(|op| &op.expr));
                self.comparison(expression, &Vec::from_iter(operands));
            }
            Expr::Filter(filter) => self.filter(filter),
            Expr::Test(test) => self.test(test, BOTH),
            Expr::Call(_) | Expr::IfExpr(_) => {
                self.printed(expression);
                if self.meets_unknowns {
                    self.wrap(expression, " _captured(_assumptions(), ", ")[0]");
                }
            }
            Expr::List(list) => self.each_passed_on(&list.items),
            Expr::Tuple(tuple) => self.each_passed_on(&tuple.items),
            Expr::Map(map) => {
                map.keys.iter().for_each(|key| self.used(key, Use::Compared));
                self.each_passed_on(&map.values);
            }
        }
    }

    fn each_passed_on<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr<'e>>) {
        expressions.into_iter().for_each(|expression| self.passed_on(expression));
    }

    /// Guards an operand that Jinja itself checks for being undefined.
    fn maybe_undefined(&mut self, operand: &Expr) {
        if !matches!(operand, Expr::Var(_)) {
            self.passed_on(operand);
        }
    }

    fn binary(&mut self, whole: &Expr, BinOp { op, left, right }: &BinOp) {
        use BinOpKind::*;
        let operands = [left, right];
        match op {
            // Loops over data often hold `row.state == "open"`, which no value makes wrong.
            Eq | Ne if !self.meets_unknowns && operands.into_iter().any(is_word) => {
                self.each_passed_on(operands);
            }
            Eq | Ne | Lt | Lte | Gt | Gte | In => self.comparison(whole, &operands),
            ScOr if syntax::text_literal(right) == Some("") => self.passed_on(left),
            // `vars.country or "us"` picks text, and is right for the text `no`.
            ScOr if syntax::text_literal(right).is_some() => self.used(left, Use::Decisive),
            ScAnd | ScOr => {
                self.condition(left, BOTH);
                self.passed_on(right);
            }
            Concat => {
                self.each_passed_on(operands);
                let others = operands.into_iter().filter(|side| !syntax::is_written_as_text(side));
                others.for_each(|operand| self.wrap(operand, "(", ")|_printed "));
            }
            Add => {
                self.each_passed_on(operands);
                // With a literal on one side, `+` joins as the author meant, or Jinja refuses it.
                if !operands.into_iter().any(syntax::is_plain) && !syntax::is_written_as_text(whole)
                {
                    operands.iter().for_each(|operand| self.wrap(operand, "(", ")|_not_digits "));
                }
            }
            Mul => operands.iter().for_each(|operand| self.factor(operand)),
            Sub | Div | FloorDiv | Rem | Pow => {
                operands.iter().for_each(|operand| self.arithmetic(operand));
            }
        }
    }

    /// Jinja refuses text here by itself, but cannot say what to do about a variable.
    fn arithmetic(&mut self, operand: &Expr) {
        self.passed_on(operand);
        if syntax::root(operand) == Some("vars") {
            self.wrap(operand, " _number(", ")");
        }
    }

    /// `*` also repeats text, which is meant in `"-" * 80`.
    fn factor(&mut self, operand: &Expr) {
        let is_literal = syntax::is_plain(operand) || syntax::is_written_as_text(operand);
        if is_literal || syntax::root(operand) == Some("vars") {
            return self.arithmetic(operand);
        }
        self.used(operand, Use::Iterated);
        self.wrap(operand, "(", ")|_not_digits ");
    }

    /// Rewrites each link of a comparison as a Jinja test, with its operator as a string argument.
    fn comparison(&mut self, whole: &Expr, operands: &[&Expr]) {
        self.passed_on(operands[0]);
        for (index, pair) in operands.windows(2).enumerate() {
            let gap = range(pair[0].span()).end..extent(self.source, pair[1]).start;
            let operator = syntax::operator_in(self.source, gap);
            let link = if index == 0 { "" } else { " and _last_compared()[0]" };
            self.edits.insert(operator.start, &format!("){link} is _compare(\""));
            self.passed_on(pair[1]);
            self.edits.wrap(operator.end..operator.end, "\",", "");
        }
        self.wrap(whole, "((", "))");
    }

    /// Guards an expression of which only the truth value matters.
    fn condition(&mut self, expression: &Expr, branches @ (if_true, if_false): Branches) {
        match expression {
            Expr::UnaryOp(not) if matches!(not.op, UnaryOpKind::Not) => {
                self.condition(&not.expr, (if_false, if_true));
            }
            Expr::BinOp(logic) if matches!(logic.op, BinOpKind::ScAnd | BinOpKind::ScOr) => {
                self.condition(&logic.left, branches);
                self.condition(&logic.right, branches);
            }
            Expr::Test(test) => self.test(test, branches),
            _ => self.switch(expression, if_false),
        }
    }

    /// Guards a tested operand, which may be a variable that is meant as a boolean.
    fn switch(&mut self, operand: &Expr, acts_if_false: bool) {
        self.used(operand, if acts_if_false { Use::Decisive } else { Use::Tested });
        if let Some(name) = syntax::variable_name(operand) {
            self.wrap(operand, " _switch(", &format!(", {})[0]", escape::quoted(name)));
        }
    }

    fn test(&mut self, test: &Test, (if_true, _): Branches) {
        let operand = &test.expr;
        match test.name {
            "defined" | "undefined" => self.maybe_undefined(operand),
            "odd" | "even" | "divisibleby" if syntax::root(operand) == Some("vars") => {
                self.arithmetic(operand);
            }
            // A missing request is none, so `is none` asks what `not` does.
            "none" if !if_true => self.used(operand, Use::Tested),
            "false" => self.switch(operand, true),
            "lower" | "upper" => self.used(operand, Use::Compared),
            // The other tests that take no argument ask for the type.
            _ if test.args.is_empty() => self.used(operand, Use::Decisive),
            _ => self.used(operand, Use::Compared),
        }
        test.args.iter().for_each(|argument| self.used(value_of(argument), Use::Compared));
    }

    fn filter(&mut self, filter: &Spanned<Filter>) {
        self.arguments(&filter.args);
        match (filter.name, &filter.expr) {
            ("default" | "d", Some(operand)) => {
                self.maybe_undefined(operand);
                let fallback = filter.args.first().map(value_of);
                if self.meets_unknowns && !fallback.is_none_or(syntax::prints_nothing) {
                    self.guard(operand, Use::Decisive);
                }
                return;
            }
            ("bool", Some(operand)) => self.condition(operand, BOTH),
            (_, operand) => self.each_passed_on(operand),
        }
        if self.meets_unknowns || ORDERING_FILTERS.contains(&filter.name) {
            let Range { start, end } = range(filter.span());
            let name = start..start + filter.name.len();
            let opening = self.source[name.end..end].find('(').map(|at| name.end + at);
            opening.iter().for_each(|&at| self.edits.replace(at..at + 1, ","));
            self.edits.wrap(name, "_filter(\"", if opening.is_some() { "\"" } else { "\")" });
        }
    }

    fn call(&mut self, call: &Call) {
        self.maybe_undefined(&call.expr);
        let arguments = call.args.iter().map(value_of);
        match (&call.expr, &call.args[..]) {
            // Templates also use these names for their own values, so only a call reaches ours.
            (Expr::Var(function), _) if ["role", "media"].contains(&function.id) => {
                self.wrap(&call.expr, "(", &format!("|default(_{}))", function.id));
                self.arguments(&call.args);
            }
            (Expr::Var(function), [CallArg::Pos(command)]) if function.id == "shell" => {
                self.passed_on(command);
                let names = syntax::names_in_command(self.source, command);
                self.wrap(command, " _written(", &format!(", {names})[0]"));
            }
            // Jinja answers `loop(…)` and `loop.changed(…)` itself, unseen by the guard on methods.
            (Expr::Var(function), _) if function.id == "loop" => {
                arguments.for_each(|argument| self.used(argument, Use::Iterated));
            }
            (Expr::GetAttr(method), _) if method.name == "changed" => {
                arguments.for_each(|argument| self.used(argument, Use::Compared));
            }
            _ => self.arguments(&call.args),
        }
    }

    fn arguments(&mut self, arguments: &[CallArg]) {
        for argument in arguments {
            match argument {
                CallArg::PosSplat(items) => self.used(items, Use::Iterated),
                _ => self.passed_on(value_of(argument)),
            }
        }
    }

    /// Guards an operand that the template inspects.
    fn used(&mut self, operand: &Expr, how: Use) {
        self.passed_on(operand);
        if self.meets_unknowns && !syntax::is_plain(operand) {
            self.guard(operand, how);
        }
    }

    fn guard(&mut self, operand: &Expr, how: Use) {
        self.wrap(operand, &format!(" {how}("), ")[0]");
    }

    /// Puts text on both sides of `operand`, around the guards that it has so far.
    fn wrap(&mut self, operand: &Expr, before: &str, after: &str) {
        self.edits.wrap(extent(self.source, operand), before, after);
    }
}

/// Whether the expression is text in quotes that spells no number or boolean.
fn is_word(expression: &Expr) -> bool {
    syntax::text_literal(expression).is_some_and(|text| operators::spelled(&text.into()).is_none())
}

fn value_of<'e, 'a>(argument: &'e CallArg<'a>) -> &'e Expr<'a> {
    let (CallArg::Pos(value)
    | CallArg::Kwarg(_, value)
    | CallArg::PosSplat(value)
    | CallArg::KwargSplat(value)) = argument;
    value
}
