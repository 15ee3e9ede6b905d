//! Expressions, one scalar at a time.

use super::alu;
use super::compiler::Compiler;
use super::frame::{Frame, Value};
use crate::Fault;
use crate::fault::Result;
use crate::program::{Address, Alu, Memory, Reg};
use naga::{BinaryOperator, Expression, Handle, Literal, RelationalFunction, ScalarKind, TypeInner};

type Expr = Handle<Expression>;

impl<'a> Compiler<'a> {
    /// Each expression is evaluated once: where it is emitted or, if it needs no emitting, where it is first used.
    pub(super) fn value(&mut self, frame: &mut Frame<'a>, expression: Expr) -> Result<Value> {
        if let Some(known) = &frame.values[expression.index()] {
            return Ok(known.clone());
        }
        let value = match frame.expressions[expression] {
            Expression::FunctionArgument(index) => frame.arguments[index as usize].clone(),
            Expression::GlobalVariable(global) => Value::Pointer(self.globals[&global]),
            Expression::LocalVariable(local) => Value::Pointer(frame.locals[local.index()]),
            Expression::AccessIndex { base, index } => {
                let index = self.code.constant(index);
                self.member(frame, base, index)?
            }
            Expression::Access { base, index } => {
                let index = self.words(frame, index)?[0];
                self.member(frame, base, index)?
            }
            _ => Value::Words(self.computed(frame, expression)?),
        };
        Ok(frame.values[expression.index()].insert(value).clone())
    }

    pub(super) fn words(&mut self, frame: &mut Frame<'a>, expression: Expr) -> Result<Vec<Reg>> {
        let Value::Words(words) = self.value(frame, expression)? else { unreachable!("the validator checks types") };
        Ok(words)
    }

    pub(super) fn pointer(&mut self, frame: &mut Frame<'a>, expression: Expr) -> Result<Address> {
        let Value::Pointer(at) = self.value(frame, expression)? else { unreachable!("the validator checks types") };
        Ok(at)
    }

    pub(super) fn module_constant(&mut self, expression: Expr) -> Result<Vec<Reg>> {
        self.words(&mut Frame::new(self.module, self.info, None), expression)
    }

    pub(super) fn zero(&mut self, ty: Handle<naga::Type>) -> Vec<Reg> {
        vec![self.code.constant(0); self.code.words(&self.module.types[ty].inner) as usize]
    }

    fn member(&mut self, frame: &mut Frame<'a>, whole: Expr, index: Reg) -> Result<Value> {
        let (ty, layout) = (frame.pointee(whole), self.code.layout(Memory::Registers));
        let known = self.code.constant_in(index).filter(|&index| index < layout.members(&ty));
        Ok(match (self.value(frame, whole)?, known) {
            (Value::Pointer(whole), _) => Value::Pointer(self.code.index(whole, &ty, index)),
            (Value::Words(words), Some(index)) => {
                let member = layout.member(&ty, index);
                Value::Words(words[member.offset as usize..][..layout.words(&member.ty) as usize].to_vec())
            }
            (Value::Words(words), None) => {
                let copy = self.code.variable(&words);
                let at = self.code.index(copy, &ty, index);
                Value::Words(self.code.load(at, &layout.member(&ty, 0).ty))
            }
        })
    }

    fn computed(&mut self, frame: &mut Frame<'a>, expression: Expr) -> Result<Vec<Reg>> {
        let is_matrix = |operand: Expr| matches!(frame.type_of(operand), TypeInner::Matrix { .. });
        match frame.expressions[expression] {
            Expression::Literal(Literal::U32(word)) => Ok(vec![self.code.constant(word)]),
            Expression::Literal(Literal::I32(word)) => Ok(vec![self.code.constant(word as u32)]),
            Expression::Literal(Literal::F32(word)) => Ok(vec![self.code.constant(word.to_bits())]),
            Expression::Literal(Literal::Bool(word)) => Ok(vec![self.code.constant(word.into())]),
            Expression::Constant(constant) => self.module_constant(self.module.constants[constant].init),
            Expression::Override(handle) => self.overridden(&self.module.overrides[handle], frame.kind_of(expression)),
            Expression::ZeroValue(ty) => Ok(self.zero(ty)),
            Expression::Compose { ref components, .. } => Ok(self.operands(frame, components)?.concat()),
            Expression::Splat { size, value } => Ok(self.words(frame, value)?.repeat(size as usize)),
            Expression::Swizzle { size, vector, pattern } => {
                let vector = self.words(frame, vector)?;
                Ok(pattern[..size as usize].iter().map(|&component| vector[component as usize]).collect())
            }
            Expression::Load { pointer } => {
                let at = self.pointer(frame, pointer)?;
                Ok(self.code.load(at, &frame.pointee(pointer)))
            }
            Expression::ArrayLength(array) => {
                let at = self.pointer(frame, array)?;
                Ok(vec![self.code.array_length(at, &frame.pointee(array))])
            }
            Expression::Unary { op, expr } => self.each(frame, alu::unary(op, frame.kind_of(expr)), &[expr]),
            Expression::Binary { left, right, .. } if is_matrix(left) || is_matrix(right) => {
                Err(Fault::Lacks("arithmetic on matrices".into()))
            }
            Expression::Binary { op, left, right } => {
                self.each(frame, alu::binary(op, frame.kind_of(left)), &[left, right])
            }
            Expression::Select { condition, accept, reject } => match self.words(frame, condition)?[..] {
                [only] if self.code.constant_in(only) == Some(0) => self.words(frame, reject),
                [only] if self.code.constant_in(only) == Some(1) => self.words(frame, accept),
                _ => self.each(frame, alu::SELECT, &[reject, accept, condition]),
            },
            Expression::Relational { fun: fun @ (RelationalFunction::All | RelationalFunction::Any), argument } => {
                let op = if fun == RelationalFunction::All { BinaryOperator::And } else { BinaryOperator::InclusiveOr };
                let (join, flags) = (alu::binary(op, ScalarKind::Bool), self.words(frame, argument)?);
                Ok(flags.into_iter().reduce(|all, flag| self.code.alu(join, &[all, flag])).into_iter().collect())
            }
            Expression::Math { fun, arg, arg1, arg2, .. } => {
                let operands: Vec<Expr> = [Some(arg), arg1, arg2].into_iter().flatten().collect();
                self.each(frame, alu::math(fun, frame.kind_of(arg))?, &operands)
            }
            Expression::As { expr, target } => match alu::conversion(frame.kind_of(expr), target.kind) {
                Some(conversion) => self.each(frame, conversion, &[expr]),
                None => self.words(frame, expr),
            },
            Expression::Bitcast { expr, .. } => self.words(frame, expr),
            ref other => Err(Fault::lacks(other)),
        }
    }

    fn operands(&mut self, frame: &mut Frame<'a>, operands: &[Expr]) -> Result<Vec<Vec<Reg>>> {
        operands.iter().map(|&operand| self.words(frame, operand)).collect()
    }

    /// `alu` on each component. A scalar operand goes with all of them.
    fn each(&mut self, frame: &mut Frame<'a>, alu: Alu, operands: &[Expr]) -> Result<Vec<Reg>> {
        let operands = self.operands(frame, operands)?;
        let component = |i: usize| operands.iter().map(|words| words[i % words.len()]).collect::<Vec<Reg>>();
        let components = operands.iter().map(Vec::len).max().unwrap_or(0);
        Ok((0..components).map(|i| self.code.alu(alu, &component(i))).collect())
    }

    fn overridden(&mut self, declared: &naga::Override, kind: ScalarKind) -> Result<Vec<Reg>> {
        let given = self.overrides.iter().find(|(name, _)| Some(*name) == declared.name.as_deref());
        let word = match (given, declared.init) {
            (Some(&(_, value)), _) if kind == ScalarKind::Float => (value as f32).to_bits(),
            (Some(&(_, value)), _) if kind == ScalarKind::Bool => (value != 0.0).into(),
            (Some(&(_, value)), _) => value as i64 as u32,
            (None, Some(init)) => return self.module_constant(init),
            (None, None) => return Err(Fault::Invalid(format!("no value for the override {:?}", declared.name))),
        };
        Ok(vec![self.code.constant(word)])
    }
}
