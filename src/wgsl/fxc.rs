//! Finds the code that makes FXC drop every workgroup barrier of a shader, without a word: the negation or subtraction
//! of a long chain of integer additions.

use crate::Error;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{
    BinaryOperator, Block, Expression, Function, Handle, LocalVariable, Module, ScalarKind, Statement, UnaryOperator,
};
use std::collections::HashMap;

/// Of additions that each take the result of the one before. Version 10.0.16299 compiles seven correctly.
const FAULTY_CHAIN: u8 = 8;

/// A variable, and the constant indices into it.
type Place = (Handle<LocalVariable>, Vec<u32>);
/// The additions that lead to what each place holds.
type Stored = HashMap<Place, u8>;

pub(crate) fn refusal(culprit: &str) -> Error {
    Error::Refused(format!(
        "{culprit} subtracts a chain of eight or more integer additions, which makes the shader compiler FXC drop \
         barriers; subtract the terms one by one, or use DXC, through the feature `static-dxc` or `dxcompiler.dll`"
    ))
}

/// `module` is valid.
pub(super) fn subtracts_long_sum(module: &Module) -> bool {
    let Ok(info) = &Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(module) else {
        return false;
    };
    let mut search = Search { module, info, returned: HashMap::new(), is_found: false };
    for (handle, function) in module.functions.iter() {
        search.call(handle, vec![0; function.arguments.len()]);
    }
    search.is_found
}

struct Search<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    returned: HashMap<(Handle<Function>, Vec<u8>), u8>,
    is_found: bool,
}

struct Call<'a> {
    handle: Handle<Function>,
    function: &'a Function,
    /// The additions that lead to each expression.
    chains: Vec<u8>,
    returned: u8,
}

impl Search<'_> {
    /// FXC inlines every function, so chains pass through calls.
    fn call(&mut self, handle: Handle<Function>, arguments: Vec<u8>) -> u8 {
        let (function, key) = (&self.module.functions[handle], (handle, arguments));
        if let Some(&known) = self.returned.get(&key) {
            return known;
        }
        let chains = function.expressions.iter().map(|(_, expression)| match *expression {
            Expression::FunctionArgument(index) => key.1[index as usize],
            _ => 0,
        });
        let mut call = Call { handle, function, chains: chains.collect(), returned: 0 };
        self.run(&mut call, &function.body, &mut Stored::new());
        self.returned.insert(key, call.returned);
        call.returned
    }

    fn run(&mut self, call: &mut Call, block: &Block, stored: &mut Stored) {
        for statement in block {
            match statement {
                Statement::Emit(range) => {
                    range.clone().for_each(|at| call.chains[at.index()] = self.chain(call, at, stored));
                }
                Statement::Store { pointer, value } => {
                    if let Some(place) = place_of(call.function, *pointer) {
                        stored.retain(|other, _| !lies_in(other, &place));
                        stored.insert(place, call.chains[value.index()]);
                    }
                }
                Statement::Call { function, arguments, result } => {
                    let returned = self.call(*function, arguments.iter().map(|at| call.chains[at.index()]).collect());
                    result.iter().for_each(|at| call.chains[at.index()] = returned);
                }
                Statement::Return { value: Some(at) } => call.returned = call.returned.max(call.chains[at.index()]),
                Statement::Block(inner) => self.run(call, inner, stored),
                Statement::If { accept, reject, .. } => self.branch(call, [accept, reject], stored),
                Statement::Switch { cases, .. } => self.branch(call, cases.iter().map(|case| &case.body), stored),
                Statement::Loop { body, continuing, .. } => self.branch(call, [body, continuing], stored),
                _ => {}
            }
        }
    }

    /// A chain ends where ways meet that changed it.
    fn branch<'b>(&mut self, call: &mut Call, ways: impl IntoIterator<Item = &'b Block>, stored: &mut Stored) {
        let before = stored.clone();
        for way in ways {
            let mut after = before.clone();
            self.run(call, way, &mut after);
            stored.retain(|place, chain| after.get(place) == Some(chain));
        }
    }

    fn chain(&mut self, call: &Call, at: Handle<Expression>, stored: &Stored) -> u8 {
        let of = |operand: Handle<Expression>| call.chains[operand.index()];
        let kind = self.info[call.handle][at].ty.inner_with(&self.module.types).scalar_kind();
        let is_integer = matches!(kind, Some(ScalarKind::Uint | ScalarKind::Sint));
        match call.function.expressions[at] {
            Expression::Binary { op: op @ (BinaryOperator::Add | BinaryOperator::Subtract), left, right }
                if is_integer =>
            {
                self.is_found |= op == BinaryOperator::Subtract && of(right) >= FAULTY_CHAIN;
                (of(left).max(of(right)) + 1).min(FAULTY_CHAIN)
            }
            Expression::Unary { op: UnaryOperator::Negate, expr } if is_integer => {
                self.is_found |= of(expr) >= FAULTY_CHAIN;
                of(expr)
            }
            Expression::Load { pointer } => place_of(call.function, pointer).map_or(0, |place| {
                let overlapping = stored.iter().filter(|(other, _)| lies_in(other, &place) || lies_in(&place, other));
                overlapping.map(|(_, &chain)| chain).max().unwrap_or(0)
            }),
            Expression::Compose { ref components, .. } => components.iter().copied().map(of).max().unwrap_or(0),
            Expression::As { expr, .. } if is_integer => of(expr),
            Expression::AccessIndex { base: whole, .. }
            | Expression::Swizzle { vector: whole, .. }
            | Expression::Splat { value: whole, .. } => of(whole),
            _ => 0,
        }
    }
}

fn place_of(function: &Function, pointer: Handle<Expression>) -> Option<Place> {
    match function.expressions[pointer] {
        Expression::LocalVariable(variable) => Some((variable, Vec::new())),
        Expression::AccessIndex { base, index } => {
            place_of(function, base).map(|(variable, path)| (variable, [path, vec![index]].concat()))
        }
        _ => None,
    }
}

fn lies_in(part: &Place, whole: &Place) -> bool {
    part.0 == whole.0 && part.1.starts_with(&whole.1)
}
