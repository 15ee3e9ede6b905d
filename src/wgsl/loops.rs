//! How long a function's loops run, which matters where a driver cuts them short.

use super::reflect::statements;
use naga::{BinaryOperator, Block, Expression, Function, Handle, Literal, Module, Statement};

pub(super) fn has_loop(function: &Function) -> bool {
    statements(&function.body).iter().any(|(statement, _)| matches!(statement, Statement::Loop { .. }))
}

/// The loop iterations that one call of `function` may make. `known` gives that number for some functions;
/// any other that holds a loop is taken to make `assumed`, with everything that it calls.
pub(super) fn loop_steps(
    module: &Module,
    function: &Function,
    assumed: u32,
    known: &dyn Fn(&str) -> Option<u32>,
) -> u32 {
    let (mut waiting, mut loops, mut steps) = (vec![function], false, 0u32);
    while let Some(function) = waiting.pop() {
        loops |= has_loop(function);
        for (statement, _) in statements(&function.body) {
            let Statement::Call { function, .. } = statement else { continue };
            let callee = &module.functions[*function];
            match callee.name.as_deref().and_then(known) {
                Some(own) => steps = steps.saturating_add(own),
                None => waiting.push(callee),
            }
        }
    }
    steps.saturating_add(if loops { assumed } else { 0 })
}

/// The loop iterations of one call, as its source shows them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Turns {
    pub most: u64,
    /// Whether one call can make them all: no loop ends early, and no two are alternatives.
    pub is_fixed: bool,
}

impl Turns {
    pub const NONE: Self = Self { most: 0, is_fixed: true };

    /// `None` unless every loop counts up to a constant.
    pub fn of(module: &Module, function: &Function) -> Option<Self> {
        Counter { module, function }.block(&function.body)
    }

    pub fn or(self, other: Self) -> Self {
        Self { most: self.most.max(other.most), is_fixed: self.is_fixed && other.is_fixed }
    }

    fn and(self, other: Self) -> Self {
        Self { most: self.most.saturating_add(other.most), ..self.or(other) }
    }
}

struct Counter<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Counter<'_> {
    fn block(&self, block: &Block) -> Option<Turns> {
        block.iter().try_fold(Turns::NONE, |turns, statement| Some(turns.and(self.statement(statement)?)))
    }

    fn statement(&self, statement: &Statement) -> Option<Turns> {
        match statement {
            Statement::Block(block) => self.block(block),
            Statement::If { accept, reject, .. } => self.branches([accept, reject]),
            Statement::Switch { cases, .. } => self.branches(cases.iter().map(|case| &case.body)),
            Statement::Call { function, .. } => Turns::of(self.module, &self.module.functions[*function]),
            Statement::Loop { body, continuing, .. } => {
                let (own, each) = (self.count_up(body, continuing)?, self.block(body)?.and(self.block(continuing)?));
                Some(Turns { most: own.most.saturating_mul(each.most.saturating_add(1)), ..own.or(each) })
            }
            _ => Some(Turns::NONE),
        }
    }

    /// Lanes that take different ways share one count of turns, so the ways add up.
    fn branches<'b>(&self, ways: impl IntoIterator<Item = &'b Block>) -> Option<Turns> {
        ways.into_iter().try_fold(Turns::NONE, |turns, way| {
            let own = self.block(way)?;
            let both = turns.and(own);
            Some(Turns { is_fixed: both.is_fixed && turns.most.min(own.most) == 0, ..both })
        })
    }

    /// The turns of `for (var i = …; i < END; i += STEP)`, in which nothing else changes `i`.
    fn count_up(&self, body: &Block, continuing: &Block) -> Option<Turns> {
        let (expressions, is_work) = (&self.function.expressions, |s: &&Statement| !matches!(s, Statement::Emit(_)));
        let Statement::If { condition, reject, .. } = body.iter().find(is_work)? else { return None };
        let ([Statement::Break], &Expression::Binary { op, left, right }) = (&reject[..], &expressions[*condition])
        else {
            return None;
        };
        let end = match op {
            BinaryOperator::Less => self.constant(right)?,
            BinaryOperator::LessEqual => self.constant(right)? + 1,
            _ => return None,
        };
        let Expression::Load { pointer: counter } = expressions[left] else { return None };
        let Expression::LocalVariable(variable) = expressions[counter] else { return None };
        let &Statement::Store { pointer, value: next } = continuing.iter().find(is_work)? else { return None };
        let Expression::Binary { op: BinaryOperator::Add, left, right } = expressions[next] else { return None };
        let is_step = pointer == counter && expressions[left] == Expression::Load { pointer };
        // A counter that wrapped would never reach its end.
        let step = self.constant(right).filter(|&step| is_step && step > 0 && end + step <= i32::MAX.into())?;

        let writes = |block| {
            statements(block).into_iter().filter_map(|(statement, _)| match statement {
                Statement::Store { pointer, value } if *pointer == counter => Some(self.constant(*value)),
                Statement::Call { arguments, .. } if arguments.contains(&counter) => Some(None),
                _ => None,
            })
        };
        let initial = self.function.local_variables[variable].init.map_or(Some(0), |value| self.constant(value));
        // The step is among the writes, and is no constant.
        let starts: Vec<Option<i64>> = writes(&self.function.body).chain([initial]).collect();
        if writes(body).count() + writes(continuing).count() > 1 || starts.iter().filter(|s| s.is_none()).count() > 1 {
            return None;
        }
        let (least, greatest) = (starts.iter().flatten().min()?, starts.iter().flatten().max()?);
        // This loop and each within it has one exit of its own.
        let further_exits = statements(body).into_iter().map(|(statement, _)| match statement {
            Statement::Break | Statement::Return { .. } => 1,
            Statement::Loop { .. } => -1,
            _ => 0,
        });
        let is_fixed = least == greatest && further_exits.sum::<i32>() == 1;
        Some(Turns { most: ((end - least).max(0) as u64).div_ceil(step as u64), is_fixed })
    }

    fn constant(&self, at: Handle<Expression>) -> Option<i64> {
        let expression = match &self.function.expressions[at] {
            Expression::Constant(constant) => &self.module.global_expressions[self.module.constants[*constant].init],
            expression => expression,
        };
        match *expression {
            Expression::Literal(Literal::U32(value)) => Some(value.into()),
            Expression::Literal(Literal::I32(value)) => Some(value.into()),
            _ => None,
        }
    }
}

#[test]
fn only_loops_that_count_up_to_a_constant_are_bounded() {
    for (body, expected) in [
        ("", Some((0, true))),
        ("for (var i = 0u; i < 30000u; i++) { n++; }", Some((30_000, true))),
        ("for (var i = -4; i <= FIVE; i += 2) { n++; }", Some((5, true))),
        ("for (var i = 0; i < 4; i++) { for (var j = 0; j < 8; j++) { ten(); } }", Some((4 + 32 + 320, true))),
        ("if x > 0u { ten(); } else { ten(); ten(); }", Some((30, false))),
        ("for (var i = 0u; i < 9u; i++) { if i == x { break; } }", Some((9, false))),
        ("for (var i = 0u; i < x; i++) { n++; }", None),
        ("for (var i = i32(x); i < 9; i++) { n++; }", None),
        ("for (var i = 0u; i < 9u; i++) { if n < x { n++; i = 0u; } }", None),
        ("for (var i = 0u; i < 9u; i++) { reset(&i); }", None),
        ("for (var i = 0u; i < 9u; n++) { }", None),
        ("for (var i = 0u; i <= 0xffffffffu; i++) { n++; }", None),
        ("while n < 9u { n += x; }", None),
    ] {
        let module = super::reflect::validated(&format!(
            "const FIVE = 5; fn ten() {{ for (var i = 0; i < 10; i++) {{ }} }} fn reset(i: ptr<function, u32>) {{ *i = 0u; }}
            fn map(x: u32) -> u32 {{ var n = 0u; {body} return n; }}"
        ))
        .unwrap();
        let (_, map) = module.functions.iter().last().unwrap();
        assert_eq!(Turns::of(&module, map).map(|turns| (turns.most, turns.is_fixed)), expected, "{body}");
    }
}
