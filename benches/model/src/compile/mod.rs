//! Turns WGSL into a program.

mod alu;
mod compiler;
mod emitter;
mod expressions;
mod frame;
mod layout;
mod statements;

use crate::Fault;
use crate::fault::Result;
use crate::program::{Address, Memory, Program, Reg};
use compiler::Compiler;
use emitter::Emitter;
use frame::Value;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{AddressSpace, Binding, BuiltIn, GlobalVariable, Handle, TypeInner};
use std::collections::HashMap;

/// What a pipeline is made of.
pub struct PipelineSource<'a> {
    pub label: &'a str,
    pub source: &'a str,
    pub entry_point: Option<&'a str>,
    pub overrides: &'a [(&'a str, f64)],
    pub zeroes_workgroup_memory: bool,
}

pub fn compile(pipeline: &PipelineSource<'_>) -> Result<Program> {
    let PipelineSource { label, source, entry_point, overrides, zeroes_workgroup_memory } = *pipeline;
    let invalid = |message: String| Fault::Invalid(format!("`{label}`: {message}"));
    let module = naga::front::wgsl::parse_str(source).map_err(|error| invalid(error.emit_to_string(source)))?;
    // These capabilities leave only types of 32 bits.
    let info = Validator::new(ValidationFlags::all(), Capabilities::SUBGROUP | Capabilities::SUBGROUP_BARRIER)
        .validate(&module)
        .map_err(|error| invalid(error.emit_to_string(source)))?;
    let entry = module.entry_points.iter().position(|entry| entry_point.is_none_or(|name| name == entry.name));
    let entry = entry.ok_or_else(|| invalid("there is no such entry point".into()))?;

    let program = Program { label: label.into(), source: source.into(), zeroes_workgroup_memory, ..Program::default() };
    let code = Emitter::new(&module, program);
    let mut compiler = Compiler { module: &module, info: &info, overrides, globals: HashMap::new(), code };
    compiler.entry_point(entry).map_err(|fault| fault.at(&format!("which `{label}` needs")))?;
    Ok(compiler.code.program)
}

impl Compiler<'_> {
    fn entry_point(&mut self, index: usize) -> Result<()> {
        let (module, info) = (self.module, self.info.get_entry_point(index));
        let entry = &module.entry_points[index];
        if entry.workgroup_size_overrides.is_some() {
            return Err(Fault::Lacks("a workgroup size that is an override".into()));
        }
        self.code.program.workgroup_size = entry.workgroup_size;
        for (handle, global) in module.global_variables.iter().filter(|(handle, _)| !info[*handle].is_empty()) {
            let address = self.global(global)?;
            self.globals.insert(handle, address);
        }
        let arguments = entry.function.arguments.iter().map(|argument| self.built_in(argument.ty, &argument.binding));
        let arguments = arguments.map(|words| words.map(Value::Words)).collect::<Result<_>>()?;
        self.call(&entry.function, info, arguments).map(drop)
    }

    fn global(&mut self, global: &GlobalVariable) -> Result<Address> {
        let words = self.code.words(&self.module.types[global.ty].inner);
        let program = &mut self.code.program;
        let binding = program.bindings.len();
        program.bindings.extend(global.binding);
        Ok(match global.space {
            AddressSpace::Uniform => self.code.address(Memory::Uniform(binding), 0),
            AddressSpace::Storage { .. } => self.code.address(Memory::Storage(binding), 0),
            AddressSpace::WorkGroup => {
                let offset = program.workgroup_words.next_multiple_of(4);
                program.workgroup_words = offset + words;
                self.code.address(Memory::Workgroup, offset)
            }
            AddressSpace::Private => {
                let value = match global.init {
                    Some(init) => self.module_constant(init)?,
                    None => self.zero(global.ty),
                };
                self.code.variable(&value)
            }
            _ => return Err(Fault::lacks(&self.module.types[global.ty].inner)),
        })
    }

    /// An argument of the entry point: a built-in, or a struct of them.
    fn built_in(&mut self, ty: Handle<naga::Type>, binding: &Option<Binding>) -> Result<Vec<Reg>> {
        use BuiltIn::*;
        match (binding, &self.module.types[ty].inner) {
            (
                &Some(Binding::BuiltIn(
                    built_in @ (GlobalInvocationId | LocalInvocationId | LocalInvocationIndex | WorkGroupId
                    | NumWorkGroups | NumSubgroups | SubgroupId | SubgroupSize | SubgroupInvocationId),
                )),
                ty,
            ) => {
                let first = self.code.registers(3);
                self.code.program.built_ins.push((built_in, first));
                Ok((first..).take(self.code.words(ty) as usize).collect())
            }
            (None, TypeInner::Struct { members, .. }) => {
                let each = members.iter().map(|member| self.built_in(member.ty, &member.binding));
                Ok(each.collect::<Result<Vec<Vec<Reg>>>>()?.concat())
            }
            _ => Err(Fault::lacks(binding)),
        }
    }
}
