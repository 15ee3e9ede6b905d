//! Reads the types of a parsed module, and writes the WGSL that turns them into words and back.

use super::tuning::LARGEST_ACCUMULATOR;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{
    ArraySize, Block, Expression, Function, Handle, Module, Scalar, ScalarKind, Span, Statement, Type, TypeInner,
};
use std::collections::HashSet;

/// The module that `source` is, or the report of why it is none.
pub(super) fn validated(source: &str) -> Result<Module, String> {
    let module = naga::front::wgsl::parse_str(source).map_err(|error| error.emit_to_string(source))?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::all());
    validator.validate(&module).map_err(|error| error.emit_to_string(source))?;
    Ok(module)
}

/// A WGSL type as a list of scalars.
pub(super) struct Shape {
    /// The type as WGSL.
    pub name: String,
    /// Its size in memory, in bytes.
    pub size: u32,
    /// The path to each scalar from a value of the type, its offset in words, and its kind.
    scalars: Vec<(String, u32, Scalar)>,
}

/// Larger types would unroll into shaders that take minutes to compile.
pub(super) const LARGEST_TYPE_BYTES: u32 = 1280;

impl Shape {
    pub fn of(module: &Module, ty: Handle<Type>) -> Result<Self, String> {
        let size = module.types[ty].inner.size(module.to_ctx());
        let mut shape = Self { name: type_name(module, ty)?, size, scalars: Vec::new() };
        if size > LARGEST_TYPE_BYTES {
            return Err(format!(
                "a type of {size} bytes is too large; keep an element or result within {LARGEST_TYPE_BYTES}, and an accumulator within {LARGEST_ACCUMULATOR}"
            ));
        }
        shape.collect(module, &module.types[ty].inner, String::new(), 0)?;
        Ok(shape)
    }

    fn collect(&mut self, module: &Module, ty: &TypeInner, path: String, offset: u32) -> Result<(), String> {
        let mut each = |count: u32, stride: u32, ty: &TypeInner| {
            (0..count).try_for_each(|i| self.collect(module, ty, format!("{path}[{i}]"), offset + i * stride))
        };
        match *ty {
            TypeInner::Scalar(scalar) => scalar_name(scalar).map(|_| self.scalars.push((path, offset / 4, scalar))),
            TypeInner::Vector { size, scalar } => each(size as u32, scalar.width.into(), &TypeInner::Scalar(scalar)),
            TypeInner::Matrix { columns, rows, scalar } => {
                let stride = (rows as u32).next_power_of_two() * u32::from(scalar.width);
                each(columns as u32, stride, &TypeInner::Vector { size: rows, scalar })
            }
            TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
                each(count.get(), stride, &module.types[base].inner)
            }
            TypeInner::Struct { ref members, .. } => members.iter().try_for_each(|member| {
                let path = format!("{path}.{}", member.name.as_deref().unwrap_or_default());
                self.collect(module, &module.types[member.ty].inner, path, offset + member.offset)
            }),
            _ => Err(NOT_PLAIN.into()),
        }
    }

    pub fn has_bool(&self) -> bool {
        self.scalars.iter().any(|scalar| scalar.2.kind == ScalarKind::Bool)
    }

    pub fn has_float(&self) -> bool {
        self.scalars.iter().any(|scalar| scalar.2.kind == ScalarKind::Float)
    }

    /// The same scalars with no padding between them.
    pub fn dense(&self) -> Self {
        let mut words = 0;
        let scalars = self.scalars.iter().map(|(path, _, scalar)| {
            let offset = words;
            words += u32::from(scalar.width).div_ceil(4);
            (path.clone(), offset, *scalar)
        });
        Self { name: self.name.clone(), scalars: scalars.collect(), size: words * 4 }
    }

    pub fn words(&self) -> u32 {
        self.size / 4
    }

    /// Defines `fn {function}(value) -> array<u32, N>`. Padding comes out as zero.
    pub fn packer(&self, function: &str) -> String {
        let words = format!("array<u32, {}>", self.words());
        let mut text = format!("fn {function}(value: {}) -> {words} {{\n    var words: {words};\n", self.name);
        for (path, word, scalar) in &self.scalars {
            text += &match (scalar.kind, scalar.width) {
                (ScalarKind::Bool, _) => format!("    words[{word}] = u32(value{path});\n"),
                (_, 8) => format!(
                    "    {{ let bits = wr_f64_to_bits(value{path}); words[{word}] = bits.x; words[{}] = bits.y; }}\n",
                    word + 1
                ),
                _ => format!("    words[{word}] = bitcast<u32>(value{path});\n"),
            };
        }
        text + "    return words;\n}\n"
    }

    /// Defines `fn {function}(array<u32, N>) -> value`.
    pub fn unpacker(&self, function: &str) -> String {
        let (name, words) = (&self.name, self.words());
        let mut text = format!("fn {function}(words: array<u32, {words}>) -> {name} {{\n    var value: {name};\n");
        for (path, word, scalar) in &self.scalars {
            let value = match (scalar.kind, scalar.width) {
                (ScalarKind::Bool, _) => format!("words[{word}] != 0u"),
                (_, 8) => format!("wr_f64_from_bits(vec2(words[{word}], words[{}]))", word + 1),
                _ => format!("bitcast<{}>(words[{word}])", scalar_name(*scalar).unwrap_or_default()),
            };
            text += &format!("    value{path} = {value};\n");
        }
        text + "    return value;\n}\n"
    }
}

const NOT_PLAIN: &str =
    "elements, accumulators and results must be scalars, vectors, matrices, fixed arrays or structs";

fn scalar_name(scalar: Scalar) -> Result<&'static str, String> {
    match scalar {
        Scalar::U32 => Ok("u32"),
        Scalar::I32 => Ok("i32"),
        Scalar::F32 => Ok("f32"),
        Scalar::F64 => Ok("f64"),
        Scalar::BOOL => Ok("bool"),
        _ => {
            Err("f16 and 64-bit integers cannot be passed or kept; use f32, or vec2<u32> with the low word first"
                .into())
        }
    }
}

pub(super) fn type_name(module: &Module, ty: Handle<Type>) -> Result<String, String> {
    Ok(match module.types[ty].inner {
        TypeInner::Scalar(scalar) => scalar_name(scalar)?.into(),
        TypeInner::Vector { size, scalar } => format!("vec{}<{}>", size as u32, scalar_name(scalar)?),
        TypeInner::Matrix { columns, rows, scalar } => {
            format!("mat{}x{}<{}>", columns as u32, rows as u32, scalar_name(scalar)?)
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            format!("array<{}, {count}>", type_name(module, base)?)
        }
        TypeInner::Struct { .. } => module.types[ty].name.clone().unwrap_or_default(),
        _ => return Err(NOT_PLAIN.into()),
    })
}

/// The statements of `block` and of every block within it.
fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    let mut found: Vec<_> = block.span_iter().map(|(statement, span)| (statement, *span)).collect();
    for statement in block {
        let inner = match statement {
            Statement::Block(block) => vec![block],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            _ => vec![],
        };
        found.extend(inner.into_iter().flat_map(statements));
    }
    found
}

/// Where `function`, or one that it calls, does what only a fragment shader may.
pub(super) fn fragment_only(module: &Module, function: &Function) -> Option<Span> {
    let (mut waiting, mut seen) = (vec![function], HashSet::new());
    while let Some(function) = waiting.pop() {
        if let Some((handle, _)) = function.expressions.iter().find(|(_, e)| matches!(e, Expression::Derivative { .. }))
        {
            return Some(function.expressions.get_span(handle));
        }
        for (statement, span) in statements(&function.body) {
            match *statement {
                Statement::Kill => return Some(span),
                Statement::Call { function, .. } if seen.insert(function) => waiting.push(&module.functions[function]),
                _ => {}
            }
        }
    }
    None
}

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
