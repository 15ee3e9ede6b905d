//! What is known of one call of a function.

use crate::program::{Address, Reg, WaitingSet};
use naga::proc::TypeResolution;
use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Arena, Expression, Handle, Module, TypeInner};

#[derive(Clone, Debug)]
pub enum Value {
    /// A register for each scalar, in order.
    Words(Vec<Reg>),
    Pointer(Address),
}

pub struct Frame<'a> {
    module: &'a Module,
    info: &'a ModuleInfo,
    /// Absent for the module's own constant expressions.
    function_info: Option<&'a FunctionInfo>,
    pub expressions: &'a Arena<Expression>,
    pub values: Vec<Option<Value>>,
    pub arguments: Vec<Value>,
    pub locals: Vec<Address>,
    pub exits: Exits,
}

/// Where the lanes go that leave a construct early.
#[derive(Default)]
pub struct Exits {
    pub broken: WaitingSet,
    pub continued: WaitingSet,
    pub returned: WaitingSet,
    /// How many branches and loops enclose the statement at hand.
    pub depth: u32,
    /// How many `return`s so far have been for only some of the lanes.
    pub early_returns: u32,
    pub result: Vec<Reg>,
    /// The registers from this one up are freed when the function returns.
    pub first_own: Reg,
}

impl<'a> Frame<'a> {
    pub fn new(module: &'a Module, info: &'a ModuleInfo, of: Option<(&'a naga::Function, &'a FunctionInfo)>) -> Self {
        let expressions = of.map_or(&module.global_expressions, |(function, _)| &function.expressions);
        let (values, function_info) = (vec![None; expressions.len()], of.map(|(_, info)| info));
        let (arguments, locals, exits) = Default::default();
        Self { module, info, function_info, expressions, values, arguments, locals, exits }
    }

    pub fn type_of(&self, expression: Handle<Expression>) -> &'a TypeInner {
        let resolution: &'a TypeResolution = match self.function_info {
            Some(info) => &info[expression].ty,
            None => &self.info[expression],
        };
        resolution.inner_with(&self.module.types)
    }

    /// The type that `expression` points to, or its own if it is no pointer.
    pub fn pointee(&self, expression: Handle<Expression>) -> TypeInner {
        match *self.type_of(expression) {
            TypeInner::Pointer { base, .. } => self.module.types[base].inner.clone(),
            TypeInner::ValuePointer { size: Some(size), scalar, .. } => TypeInner::Vector { size, scalar },
            TypeInner::ValuePointer { size: None, scalar, .. } => TypeInner::Scalar(scalar),
            ref other => other.clone(),
        }
    }

    pub fn kind_of(&self, expression: Handle<Expression>) -> naga::ScalarKind {
        self.type_of(expression).scalar_kind().expect("the validator allows arithmetic on nothing else")
    }

    pub fn define(&mut self, expression: Handle<Expression>, words: Vec<Reg>) {
        self.values[expression.index()] = Some(Value::Words(words));
    }
}
