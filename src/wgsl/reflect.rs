//! Reads the types of a parsed module, and writes the WGSL that turns them into words and back.

use crate::config::table::LARGEST_ACCUMULATOR;
use crate::types::WordKind;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use naga::{
    ArraySize, Block, Expression, Function, Handle, Module, Scalar, ScalarKind, Span, Statement, Type, TypeInner,
};
use std::collections::HashSet;

/// Whether the naga that this crate is built with wants `enable wgpu_f64`. That of wgpu 30 does not know it.
pub(super) const ENABLES_F64: bool = cfg!(any(feature = "wgpu-31", feature = "cpu-only"));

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
    /// The path to each scalar from a value of the type, its offset in bytes, and its kind.
    scalars: Vec<(String, u32, Scalar)>,
}

/// Larger types would unroll into shaders that take minutes to compile.
pub(super) const LARGEST_TYPE_BYTES: u32 = 1280;
/// With no device there is no shader, so the CPU's streams take the widest built-in over such an element.
const LARGEST_LINKED_BYTES: u32 = 3 * LARGEST_TYPE_BYTES;

impl Shape {
    pub fn of(module: &Module, ty: Handle<Type>) -> Result<Self, String> {
        Self::within(module, ty, LARGEST_TYPE_BYTES)
    }

    pub fn of_accumulator(module: &Module, ty: Handle<Type>) -> Result<Self, String> {
        Self::within(module, ty, LARGEST_LINKED_BYTES)
    }

    fn within(module: &Module, ty: Handle<Type>, most_bytes: u32) -> Result<Self, String> {
        let size = module.types[ty].inner.size(module.to_ctx());
        let mut shape = Self { name: type_name(module, ty)?, size, scalars: Vec::new() };
        if size > most_bytes {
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
            TypeInner::Scalar(scalar) => scalar_name(scalar).map(|_| self.scalars.push((path, offset, scalar))),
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

    pub fn word_kinds(&self) -> Vec<WordKind> {
        let mut kinds = vec![WordKind::Unknown; self.words() as usize];
        for &(_, byte, scalar) in &self.scalars {
            let byte = byte as usize;
            let kind = if scalar == Scalar::F16 { kinds[byte / 4].with_half_at(byte) } else { kind_of(scalar) };
            kinds[byte / 4..][..usize::from(scalar.width.div_ceil(4))].fill(kind);
        }
        kinds
    }

    /// The same scalars with no padding between them.
    pub fn dense(&self) -> Self {
        let mut words = 0;
        let scalars = self.scalars.iter().map(|(path, _, scalar)| {
            let offset = 4 * words;
            words += u32::from(scalar.width).div_ceil(4);
            (path.clone(), offset, *scalar)
        });
        Self { name: self.name.clone(), scalars: scalars.collect(), size: words * 4 }
    }

    pub fn words(&self) -> u32 {
        self.size.div_ceil(4)
    }

    /// Defines `fn {function}(value) -> array<u32, N>`. Padding comes out as zero.
    pub fn packer(&self, function: &str) -> String {
        let words = format!("array<u32, {}>", self.words());
        let mut text = format!("fn {function}(value: {}) -> {words} {{\n    var words: {words};\n", self.name);
        for (path, byte, scalar) in &self.scalars {
            let (word, shift) = (byte / 4, byte % 4 * 8);
            text += &match (scalar.kind, scalar.width) {
                (ScalarKind::Bool, _) => format!("    words[{word}] = u32(value{path});\n"),
                (_, 2) => format!("    words[{word}] |= pack2x16float(vec2(f32(value{path}), 0.0)) << {shift}u;\n"),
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
        for (path, byte, scalar) in &self.scalars {
            let (word, half) = (byte / 4, byte % 4 / 2);
            let value = match (scalar.kind, scalar.width) {
                (_, 2) => format!("f16(unpack2x16float(words[{word}])[{half}])"),
                (ScalarKind::Bool, _) => format!("words[{word}] != 0u"),
                (_, 8) => format!("wr_f64_from_bits(vec2(words[{word}], words[{}]))", word + 1),
                _ => format!("bitcast<{}>(words[{word}])", scalar_name(*scalar).unwrap_or_default()),
            };
            text += &format!("    value{path} = {value};\n");
        }
        text + "    return value;\n}\n"
    }
}

/// What every word of a buffer's type is, if they are alike.
pub(super) fn kind_throughout(module: &Module, ty: Handle<Type>) -> WordKind {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => kind_throughout(module, *base),
        TypeInner::Struct { members, .. } => WordKind::common(members.iter().map(|m| kind_throughout(module, m.ty))),
        inner => inner.scalar().map_or(WordKind::Unknown, kind_of),
    }
}

fn kind_of(scalar: Scalar) -> WordKind {
    match scalar {
        Scalar::F32 => WordKind::Single,
        Scalar::F64 => WordKind::Double,
        Scalar::F16 => WordKind::Unknown,
        _ => WordKind::Integer,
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
        Scalar::F16 => Ok("f16"),
        Scalar::BOOL => Ok("bool"),
        _ => Err("64-bit integers cannot be passed or kept; use vec2<u32>, with the low word first".into()),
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
pub(super) fn statements(block: &Block) -> Vec<(&Statement, Span)> {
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

/// `function`, and all that it calls by any way.
pub(super) fn with_callees<'a>(module: &'a Module, function: &'a Function) -> Vec<&'a Function> {
    let (mut all, mut seen, mut done) = (vec![function], HashSet::new(), 0);
    while let Some(&caller) = all.get(done) {
        all.extend(statements(&caller.body).into_iter().filter_map(|(statement, _)| match *statement {
            Statement::Call { function, .. } if seen.insert(function) => Some(&module.functions[function]),
            _ => None,
        }));
        done += 1;
    }
    all
}

pub(super) fn reaches(module: &Module, function: &Function, is_sought: impl Fn(&str) -> bool) -> bool {
    with_callees(module, function).iter().filter_map(|callee| callee.name.as_deref()).any(is_sought)
}

/// Where `function`, or one that it calls, does what only a fragment shader may.
pub(super) fn fragment_only(module: &Module, function: &Function) -> Option<Span> {
    with_callees(module, function).into_iter().find_map(|function| {
        let derivative = function.expressions.iter().find(|(_, e)| matches!(e, Expression::Derivative { .. }));
        let discard =
            statements(&function.body).into_iter().find(|(statement, _)| matches!(statement, Statement::Kill));
        derivative.map(|(handle, _)| function.expressions.get_span(handle)).or(discard.map(|(_, span)| span))
    })
}

/// Whether `function`, or one that it calls, does more with a float than move, negate and compare it.
pub(super) fn rounds(module: &Module, function: &Function) -> bool {
    use naga::{BinaryOperator as Op, MathFunction};
    with_callees(module, function).into_iter().any(|function| {
        let context = naga::proc::ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        let mut types = naga::front::Typifier::new();
        let mut is_float = |at: Handle<Expression>| {
            types.grow(at, &function.expressions, &context).is_err()
                || types.get(at, &module.types).scalar_kind() == Some(ScalarKind::Float)
        };
        function.expressions.iter().any(|(at, expression)| match *expression {
            Expression::Binary { op: Op::Add | Op::Subtract | Op::Multiply | Op::Divide | Op::Modulo, .. } => {
                is_float(at)
            }
            Expression::Math { fun, arg, .. } if fun != MathFunction::Abs => is_float(at) || is_float(arg),
            Expression::As { expr, .. } => is_float(at) || is_float(expr),
            _ => false,
        })
    })
}
