//! Statements. Control flow becomes changes to the set of active lanes.

use super::alu;
use super::compiler::Compiler;
use super::frame::{Frame, Value};
use crate::Fault;
use crate::fault::Result;
use crate::program::{Op, Reg, WaitingSet};
use naga::valid::FunctionInfo;
use naga::{AtomicFunction, Barrier, BinaryOperator, Block, Expression, Handle, ScalarKind, Statement, SwitchValue};

/// How many of the lanes that enter a statement leave it by `break`, `continue` or `return`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Leaving {
    None,
    Some,
    All,
}

impl<'a> Compiler<'a> {
    /// Inlines a call, and gives its result.
    pub(super) fn call(
        &mut self,
        function: &'a naga::Function,
        info: &'a FunctionInfo,
        arguments: Vec<Value>,
    ) -> Result<Vec<Reg>> {
        let mut frame = Frame::new(self.module, self.info, Some((function, info)));
        let words = function.result.as_ref().map_or(0, |result| self.code.words(&self.module.types[result.ty].inner));
        frame.arguments = arguments;
        frame.exits.result = (self.code.registers(words)..).take(words as usize).collect();
        frame.exits.first_own = self.code.top;
        frame.exits.returned = self.code.waiting_set();
        for (_, local) in function.local_variables.iter() {
            let value = match local.init {
                Some(init) => self.words(&mut frame, init)?,
                None => self.zero(local.ty),
            };
            frame.locals.push(self.code.variable(&value));
        }
        self.block(&mut frame, &function.body)?;
        if frame.exits.early_returns > 0 {
            self.code.push(Op::Join(frame.exits.returned));
        }
        (self.code.top, self.code.top_waiting) = (frame.exits.first_own, frame.exits.returned);
        Ok(frame.exits.result)
    }

    fn block(&mut self, frame: &mut Frame<'a>, block: &'a Block) -> Result<Leaving> {
        let (mut skips, mut leaving) = (Vec::new(), Leaving::None);
        for (statement, &span) in block.span_iter() {
            self.code.span = span;
            let own = self.statement(frame, statement)?;
            leaving = leaving.max(own);
            match own {
                Leaving::None => {}
                Leaving::Some => skips.push(self.code.push(Op::SkipIfIdle(0))),
                Leaving::All => break,
            }
        }
        skips.into_iter().for_each(|skip| self.code.land(skip));
        Ok(leaving)
    }

    /// Frees the registers and waiting sets that `body` takes.
    fn scoped(&mut self, body: impl FnOnce(&mut Self) -> Result<Leaving>) -> Result<Leaving> {
        let tops = (self.code.top, self.code.top_waiting);
        let leaving = body(self);
        (self.code.top, self.code.top_waiting) = tops;
        leaving
    }

    fn statement(&mut self, frame: &mut Frame<'a>, statement: &'a Statement) -> Result<Leaving> {
        match *statement {
            Statement::Block(ref block) => self.scoped(|this| this.block(frame, block)),
            Statement::If { condition, ref accept, ref reject } => self.scoped(|this| {
                let condition = this.words(frame, condition)?[0];
                this.branch(frame, condition, accept, Some(reject))
            }),
            Statement::Switch { selector, ref cases } => self.scoped(|this| this.switch(frame, selector, cases)),
            Statement::Loop { ref body, ref continuing, break_if } => {
                self.scoped(|this| this.repeat(frame, body, continuing, break_if))
            }
            Statement::Break => Ok(self.leave(frame.exits.broken)),
            Statement::Continue => Ok(self.leave(frame.exits.continued)),
            Statement::Return { value } => self.give_back(frame, value),
            _ => self.effect(frame, statement).map(|()| Leaving::None),
        }
    }

    fn leave(&mut self, waiting: WaitingSet) -> Leaving {
        self.code.push(Op::Leave(waiting));
        Leaving::All
    }

    fn give_back(&mut self, frame: &mut Frame<'a>, value: Option<Handle<Expression>>) -> Result<Leaving> {
        let value = value.map_or(Ok(Vec::new()), |value| self.words(frame, value))?;
        let exits = &mut frame.exits;
        if exits.depth > 0 || exits.early_returns > 0 {
            exits.early_returns += 1;
            for (&to, &from) in exits.result.iter().zip(&value) {
                self.code.push(Op::Assign { to, from });
            }
            return Ok(self.leave(exits.returned));
        }
        // This is the function's only return. A register that outlives the function is passed on without a copy, so a
        // constant result is still known to be constant.
        for (to, from) in exits.result.iter_mut().zip(value) {
            if from < exits.first_own {
                *to = from;
            } else {
                self.code.push(Op::Copy { to: *to, from });
            }
        }
        Ok(Leaving::All)
    }

    fn branch(
        &mut self,
        frame: &mut Frame<'a>,
        condition: Reg,
        accept: &'a Block,
        reject: Option<&'a Block>,
    ) -> Result<Leaving> {
        let reject = reject.filter(|block| !block.is_empty());
        if let Some(known) = self.code.constant_in(condition) {
            let taken = if known != 0 { Some(accept) } else { reject };
            return taken.map_or(Ok(Leaving::None), |block| self.block(frame, block));
        }
        frame.exits.depth += 1;
        let waiting = self.code.waiting_set();
        let mut jump = self.code.push(Op::If { condition, waiting, otherwise: 0 });
        let mut leaving = self.scoped(|this| this.block(frame, accept))?;
        if let Some(reject) = reject {
            self.code.land(jump);
            jump = self.code.push(Op::Else { waiting, end: 0 });
            leaving = leaving.max(self.block(frame, reject)?);
        }
        self.code.land(jump);
        self.code.push(Op::Join(waiting));
        frame.exits.depth -= 1;
        Ok(leaving.min(Leaving::Some))
    }

    /// A branch for each case. In WGSL only an empty case falls through, to share the next one's body.
    fn switch(
        &mut self,
        frame: &mut Frame<'a>,
        selector: Handle<Expression>,
        cases: &'a [naga::SwitchCase],
    ) -> Result<Leaving> {
        let [equal, or] =
            [BinaryOperator::Equal, BinaryOperator::InclusiveOr].map(|op| alu::binary(op, ScalarKind::Uint));
        let (selector, never) = (self.words(frame, selector)?[0], self.code.constant(0));
        let mut test = |value: u32| {
            let value = self.code.constant(value);
            Some(self.code.alu(equal, &[selector, value]))
        };
        let tests: Vec<Option<Reg>> = (cases.iter())
            .map(|case| match case.value {
                SwitchValue::I32(value) => test(value as u32),
                SwitchValue::U32(value) => test(value),
                SwitchValue::Default => None,
            })
            .collect();
        let any = tests.iter().flatten().fold(never, |any, &test| self.code.alu(or, &[any, test]));
        let default = self.code.alu(equal, &[any, never]);

        let outer = std::mem::replace(&mut frame.exits.broken, self.code.waiting_set());
        frame.exits.depth += 1;
        let (mut fallen, mut skips) = (None, Vec::new());
        for (case, test) in cases.iter().zip(tests) {
            let own = test.unwrap_or(default);
            let condition = fallen.take().map_or(own, |fallen| self.code.alu(or, &[fallen, own]));
            if case.fall_through {
                fallen = Some(condition);
            } else {
                self.scoped(|this| this.branch(frame, condition, &case.body, None))?;
                skips.push(self.code.push(Op::SkipIfIdle(0)));
            }
        }
        skips.into_iter().for_each(|skip| self.code.land(skip));
        frame.exits.depth -= 1;
        self.code.push(Op::Join(std::mem::replace(&mut frame.exits.broken, outer)));
        Ok(Leaving::Some)
    }

    fn repeat(
        &mut self,
        frame: &mut Frame<'a>,
        body: &'a Block,
        continuing: &'a Block,
        break_if: Option<Handle<Expression>>,
    ) -> Result<Leaving> {
        let (broken, continued) = (self.code.waiting_set(), self.code.waiting_set());
        let (outer, early_returns) = ((frame.exits.broken, frame.exits.continued), frame.exits.early_returns);
        (frame.exits.broken, frame.exits.continued) = (broken, continued);
        frame.exits.depth += 1;
        let (start, span) = (self.code.program.ops.len(), self.code.span);
        self.block(frame, body)?;
        self.code.push(Op::Join(continued));
        let skip = self.code.push(Op::SkipIfIdle(0));
        self.block(frame, continuing)?;
        if let Some(condition) = break_if {
            let condition = self.words(frame, condition)?[0];
            let jump = self.code.push(Op::If { condition, waiting: continued, otherwise: 0 });
            self.leave(broken);
            self.code.land(jump);
            self.code.push(Op::Join(continued));
        }
        self.code.span = span;
        self.code.push(Op::RepeatIfActive(start));
        self.code.land(skip);
        self.code.push(Op::Join(broken));
        frame.exits.depth -= 1;
        (frame.exits.broken, frame.exits.continued) = outer;
        Ok(if frame.exits.early_returns > early_returns { Leaving::Some } else { Leaving::None })
    }

    /// A statement that all of its lanes pass through.
    fn effect(&mut self, frame: &mut Frame<'a>, statement: &'a Statement) -> Result<()> {
        match *statement {
            Statement::Emit(ref expressions) => {
                for expression in expressions.clone() {
                    self.code.span = frame.expressions.get_span(expression);
                    self.value(frame, expression)?;
                }
            }
            Statement::Store { pointer, value } => {
                let (at, value) = (self.pointer(frame, pointer)?, self.words(frame, value)?);
                self.code.store(at, &frame.pointee(pointer), &value);
            }
            Statement::Call { function, ref arguments, result } => {
                let arguments = arguments.iter().map(|&argument| self.value(frame, argument)).collect::<Result<_>>()?;
                let words = self.call(&self.module.functions[function], &self.info[function], arguments)?;
                result.into_iter().for_each(|result| frame.define(result, words.clone()));
            }
            // Each access is seen at once, and a subgroup's lanes run in step.
            Statement::MemoryBarrier(_) | Statement::ControlBarrier(Barrier::SUB_GROUP) => {}
            Statement::ControlBarrier(_) => _ = self.code.push(Op::Barrier),
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let at = self.pointer(frame, pointer)?;
                self.code.push(Op::Barrier);
                frame.define(result, self.code.load(at, &frame.pointee(pointer)));
                self.code.push(Op::Barrier);
            }
            Statement::Atomic { pointer, fun, value, result } => {
                let (at, update) = (self.pointer(frame, pointer)?, alu::atomic(fun, frame.kind_of(value))?);
                let compare = if let AtomicFunction::Exchange { compare } = fun { compare } else { None };
                let operands = [self.words(frame, value)?[0], self.words(frame, compare.unwrap_or(value))?[0]];
                let mut words = vec![self.code.result_of(|to| Op::Atomic { at, update, operands, to })];
                if compare.is_some() {
                    let equal = alu::binary(BinaryOperator::Equal, ScalarKind::Uint);
                    words.push(self.code.alu(equal, &[words[0], operands[1]]));
                }
                result.into_iter().for_each(|result| frame.define(result, words.clone()));
            }
            Statement::SubgroupBallot { result, predicate } => {
                let (zero, one) = (self.code.constant(0), self.code.constant(1));
                let from = predicate.map_or(Ok(vec![one]), |predicate| self.words(frame, predicate))?[0];
                let to = self.code.registers(2);
                self.code.push(Op::Ballot { to, from });
                frame.define(result, vec![to, to + 1, zero, zero]);
            }
            Statement::SubgroupGather { mode, argument, result } => {
                let (source, operand) = alu::shuffle(mode)?;
                let operand = self.words(frame, operand.unwrap_or(argument))?[0];
                self.across_lanes(frame, argument, result, |to, from| Op::Shuffle { source, operand, to, from })?;
            }
            Statement::SubgroupCollectiveOperation { op, collective_op: kind, argument, result } => {
                let (combine, identity) = alu::collective(op, frame.kind_of(argument))?;
                let op = |to, from| Op::Collective { combine, identity, kind, to, from };
                self.across_lanes(frame, argument, result, op)?;
            }
            ref other => return Err(Fault::lacks(other)),
        }
        Ok(())
    }

    fn across_lanes(
        &mut self,
        frame: &mut Frame<'a>,
        argument: Handle<Expression>,
        result: Handle<Expression>,
        op: impl Fn(Reg, Reg) -> Op,
    ) -> Result<()> {
        let words = self.words(frame, argument)?;
        frame.define(result, words.into_iter().map(|from| self.code.result_of(|to| op(to, from))).collect());
        Ok(())
    }
}
