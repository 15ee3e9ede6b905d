//! Checks what a source defines, and wraps that in the interface of `shaders/operator.wgsl` or `function.wgsl`.

use super::loops::{Turns, loop_steps};
use super::reflect::{Shape, fragment_only, kind_throughout, rounds, type_name};
use crate::Scalar;
use crate::types::WordKind;
use naga::common::wgsl::TypeContext;
use naga::{AddressSpace, Function, Handle, Module, StorageAccess, TypeInner};

/// Stands before every name that the source itself declares.
pub(super) const OWN: &str = "own_";
/// The functions that an operator may define.
pub(super) const OPERATOR: [&str; 7] = ["identity", "lift", "combine", "finish", "sponge", "absorb", "drain"];

/// A uniform, storage buffer or texture that the operator's source declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Resource {
    /// The number in the source, by which the caller supplies it.
    pub number: u32,
    /// The number in the complete shader, where several parts may have used the same one.
    pub binding: u32,
    pub is_uniform: bool,
    pub texture: Option<TextureType>,
    /// Whether its type has no run-time array, so that `least_bytes` is all that is read.
    pub is_fixed_size: bool,
    pub least_bytes: u64,
    /// What all its words are, if they are alike and their bits are not asked for.
    pub kind: WordKind,
    /// Whether a `Then` declares it, so that it may be the output as the last run left it.
    pub follows_result: bool,
}

/// A texture as the source declares it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextureType {
    /// `None` for a depth texture.
    pub scalar: Option<Scalar>,
    pub dimensions: u32,
    pub is_array: bool,
    pub multisampled: bool,
}

impl TextureType {
    /// `None` unless `textureLoad` can read it, and nothing can write it.
    fn of(ty: &TypeInner) -> Option<Self> {
        use naga::{ImageClass, ImageDimension, ScalarKind};
        let &TypeInner::Image { dim, arrayed: is_array, class } = ty else { return None };
        let dimensions =
            [ImageDimension::D1, ImageDimension::D2, ImageDimension::D3].iter().position(|&own| own == dim)?;
        let (scalar, multisampled) = match class {
            ImageClass::Sampled { kind: ScalarKind::Uint, multi } => (Some(Scalar::U32), multi),
            ImageClass::Sampled { kind: ScalarKind::Sint, multi } => (Some(Scalar::I32), multi),
            ImageClass::Sampled { multi, .. } => (Some(Scalar::F32), multi),
            ImageClass::Depth { multi } => (None, multi),
            _ => return None,
        };
        Some(Self { scalar, dimensions: dimensions as u32 + 1, is_array, multisampled })
    }
}

/// What is known of a source from the outside.
#[derive(Clone, Debug, Default)]
pub(crate) struct Facts {
    pub absorbs: bool,
    pub in_words: u32,
    pub out_words: u32,
    /// The words of its element, and of its result.
    pub takes: Vec<WordKind>,
    pub gives: Vec<WordKind>,
    /// The accumulator packed, and as an element of an array in workgroup memory.
    pub acc_words: u32,
    pub acc_bytes: u32,
    /// Loop iterations in one call of `finish`, and of any other function.
    pub finish_steps: u32,
    pub steps: u32,
}

/// A parsed source, seen apart from its parts and the helpers.
pub(super) struct Own<'a> {
    pub module: &'a Module,
    /// What was parsed.
    pub text: &'a str,
    /// What a function that holds a loop is taken to run.
    pub loop_steps: u32,
    pub is_order_free: bool,
    /// Each with its prefix.
    pub parts: &'a [(String, Facts)],
}

impl Own<'_> {
    fn shape(&self, ty: Handle<naga::Type>) -> Result<Shape, String> {
        Shape::of_accumulator(self.module, ty)
    }

    /// The shape of an element or a result, which Rust must be able to share.
    fn shared_shape(&self, ty: Handle<naga::Type>) -> Result<Shape, String> {
        let shape = Shape::of(self.module, ty)?;
        if shape.has_bool() { Err("an element or result cannot hold a bool; use a u32".into()) } else { Ok(shape) }
    }

    fn find(&self, name: &str) -> Option<(Handle<Function>, &Function)> {
        let is_named =
            |function: &Function| function.name.as_deref().and_then(|own| own.strip_prefix(OWN)) == Some(name);
        self.module.functions.iter().find(|(_, function)| is_named(function))
    }

    fn function(&self, name: &str) -> Option<&Function> {
        self.find(name).map(|(_, function)| function)
    }

    /// A source may hold functions for other shaders too, as long as the library's kernels do not reach them.
    pub fn check_stage(&self, entries: &[&str]) -> Result<(), String> {
        let mut functions = entries.iter().filter_map(|name| self.function(name));
        let Some(span) = functions.find_map(|function| fragment_only(self.module, function)) else { return Ok(()) };
        let (line, culprit) = (span.location(self.text).line_number, self.text[span].replace(OWN, ""));
        Err(format!(
            "wgsl:{line}: `{culprit}` works only in a fragment shader, and this runs in a compute shader; remove it"
        ))
    }

    /// The longest loops of any of `entries`, if the source shows them.
    pub fn turns(&self, entries: &[&str]) -> Option<Turns> {
        let mut functions = entries.iter().filter_map(|name| self.function(name));
        functions.try_fold(Turns::NONE, |turns, function| Some(turns.or(Turns::of(self.module, function)?)))
    }

    pub fn rounds(&self, entry: &str) -> bool {
        self.function(entry).is_some_and(|function| rounds(self.module, function))
    }

    /// Says how the function `name` falls short of `signature`.
    fn mismatch(&self, name: &str, signature: &str) -> String {
        let Some((handle, function)) = self.find(name) else {
            return format!("it must define `fn {name}{signature}");
        };
        let written = |ty| self.module.to_ctx().type_to_string(ty).replace(OWN, "");
        let arguments: Vec<String> = function.arguments.iter().map(|argument| written(argument.ty)).collect();
        let result = function.result.as_ref().map_or("nothing".into(), |result| format!("`{}`", written(result.ty)));
        let line = self.module.functions.get_span(handle).location(self.text).line_number;
        format!(
            "wgsl:{line}: `{name}` has the wrong signature: it takes `({})` and returns {result}; make it `fn {name}{signature}",
            arguments.join(", ")
        )
    }

    fn steps(&self, name: &str) -> u32 {
        let known = |callee: &str| {
            let (_, part) = self.parts.iter().find(|(prefix, _)| callee.starts_with(prefix))?;
            Some(if callee.ends_with("_finish") { part.finish_steps } else { part.steps })
        };
        self.function(name).map_or(0, |function| loop_steps(self.module, function, self.loop_steps, &known))
    }

    /// What to add to a call of `function` with `leading` arguments: the position, if it takes one.
    fn position_argument(&self, function: &Function, leading: usize) -> Option<&'static str> {
        match function.arguments.get(leading..)? {
            [] => Some(""),
            [at] if self.module.types[at.ty].name.as_deref() == Some("WrPosition") => Some(", at"),
            _ => None,
        }
    }

    pub fn resources(&self, base: u32, follows_result: bool, raw_bits: bool) -> Result<Vec<Resource>, String> {
        if !self.module.entry_points.is_empty() || !self.module.overrides.is_empty() {
            return Err("it cannot have entry points or overrides; use plain functions and `const`".into());
        }
        let mut resources: Vec<Resource> = Vec::new();
        for (_, global) in self.module.global_variables.iter() {
            let name = global.name.as_deref().and_then(|name| name.strip_prefix(OWN));
            let Some(name) = name.filter(|_| global.space != AddressSpace::Private) else { continue };
            let is_uniform = global.space == AddressSpace::Uniform;
            let ty = &self.module.types[global.ty].inner;
            let texture = TextureType::of(ty);
            if global.space == AddressSpace::Handle && texture.is_none() {
                return Err(format!(
                    "`{name}` cannot be bound; declare a texture that is no cube or storage texture, and read it by \
                     `textureLoad`, with no sampler"
                ));
            }
            let is_readable = is_uniform
                || texture.is_some()
                || global.space == AddressSpace::Storage { access: StorageAccess::LOAD };
            let place = global.binding.as_ref().filter(|place| is_readable && place.group == 1 && place.binding < 64);
            let Some(place) = place.filter(|place| resources.iter().all(|other| other.number != place.binding)) else {
                return Err(format!(
                    "declare `{name}` as `var<uniform>`, `var<storage, read>` or a texture in `@group(1)`, with a binding number \
                     of its own below 64"
                ));
            };
            let (least_bytes, is_fixed_size) =
                (ty.size(self.module.to_ctx()).into(), !ty.is_dynamically_sized(&self.module.types));
            resources.push(Resource {
                number: place.binding,
                binding: base + place.binding,
                is_uniform,
                texture,
                is_fixed_size,
                least_bytes,
                kind: if raw_bits { WordKind::Unknown } else { kind_throughout(self.module, global.ty) },
                follows_result,
            });
        }
        Ok(resources)
    }

    pub fn wrap_function(&self, entry: &str, gives_words: bool, text: &mut String) -> Result<Facts, String> {
        let mut facts = Facts::default();
        let result = if gives_words { "Out" } else { "bool" };
        let wanted = || self.mismatch(entry, &format!("(x: In, at: WrPosition) -> {result}`, where `at` is optional"));
        let function = self.function(entry).ok_or_else(wanted)?;
        let at = self.position_argument(function, 1).ok_or_else(wanted)?;
        let returned = function.result.as_ref().ok_or_else(wanted)?.ty;
        let input = self.shared_shape(function.arguments[0].ty)?;
        let mut call = format!("own_{entry}(from_words(x){at})");
        if gives_words {
            let output = self.shared_shape(returned)?;
            (facts.out_words, facts.gives) = (output.words(), output.word_kinds());
            *text += &format!("alias Out = array<u32, {}>;\n{}", output.words(), output.packer("to_words"));
            call = format!("to_words({call})");
        } else if self.module.types[returned].inner != TypeInner::Scalar(naga::Scalar::BOOL) {
            return Err(wanted());
        }
        (facts.in_words, facts.takes) = (input.words(), input.word_kinds());
        facts.steps = self.steps(entry);
        *text += &format!(
            "alias In = array<u32, {}>;\n{}fn call(x: In, at: WrPosition) -> {result} {{ return {call}; }}\n",
            input.words(),
            input.unpacker("from_words")
        );
        Ok(facts)
    }

    pub fn wrap_operator(&self, text: &mut String) -> Result<Facts, String> {
        let mut facts = Facts::default();
        let wanted = |name, signature| self.mismatch(name, &format!("{signature}`, with one type `Acc` throughout"));
        let returned = |function: &Function| function.result.as_ref().map(|result| result.ty);
        let identity = self.function("identity").filter(|function| function.arguments.is_empty());
        let acc_type = identity.and_then(returned).ok_or_else(|| wanted("identity", "() -> Acc"))?;
        let acc = self.shape(acc_type)?;
        let is_acc = |ty| self.shape(ty).is_ok_and(|shape| shape.name == acc.name);
        let gives_acc = |function: &Function| returned(function).is_some_and(is_acc);
        self.function("combine")
            .filter(|f| gives_acc(f) && f.arguments.len() == 2 && f.arguments.iter().all(|a| is_acc(a.ty)))
            .ok_or_else(|| wanted("combine", "(left: Acc, right: Acc) -> Acc"))?;

        let (input, lift) = match self.function("lift") {
            None => (acc_type, "from_words(x)".to_owned()),
            Some(function) => {
                let at = self.position_argument(function, 1).filter(|_| gives_acc(function));
                let at = at.ok_or_else(|| wanted("lift", "(x: In, at: WrPosition) -> Acc"))?;
                (function.arguments[0].ty, format!("own_lift(from_words(x){at})"))
            }
        };
        let (output, finish) = match self.function("finish") {
            None => (acc_type, "acc".to_owned()),
            Some(function) => {
                let at = self.position_argument(function, 1).filter(|_| is_acc(function.arguments[0].ty));
                let signature = at.zip(returned(function));
                let (at, output) = signature.ok_or_else(|| wanted("finish", "(acc: Acc, at: WrPosition) -> Out"))?;
                (output, format!("own_finish(acc{at})"))
            }
        };
        let (input, output, packed) = (self.shared_shape(input)?, self.shared_shape(output)?, acc.dense());
        let absorbing = self.wrap_absorb(&input, &acc, &mut facts)?;

        let mut layouts = naga::proc::Layouter::default();
        layouts.update(self.module.to_ctx()).map_err(|error| error.to_string())?;
        // naga takes a bool for one byte, where drivers take four.
        let bools_as_words = if acc.has_bool() { packed.size.next_multiple_of(16) } else { 0 };
        facts.acc_bytes = layouts[acc_type].to_stride() + bools_as_words;
        (facts.in_words, facts.out_words, facts.acc_words) = (input.words(), output.words(), packed.words());
        facts.steps =
            ["identity", "lift", "combine", "absorb", "drain"].map(|f| self.steps(f)).into_iter().fold(0, u32::max);
        (facts.takes, facts.gives) = (input.word_kinds(), output.word_kinds());
        facts.finish_steps = self.steps("finish");
        *text += &format!(
            "\nalias In = array<u32, {}>;\nalias Out = array<u32, {}>;\nalias Words = array<u32, {}>;\nalias Acc = {};\n\
             fn identity() -> Acc {{ return own_identity(); }}\n\
             fn lift(x: In, at: WrPosition) -> Acc {{ return {lift}; }}\n\
             fn combine(left: Acc, right: Acc) -> Acc {{ return own_combine(left, right); }}\n\
             fn finish(acc: Acc, at: WrPosition) -> Out {{ return to_words({finish}); }}\n{absorbing}",
            facts.in_words, facts.out_words, facts.acc_words, acc.name,
        );
        text.extend([input.unpacker("from_words"), output.packer("to_words")]);
        text.extend([packed.packer("pack"), packed.unpacker("unpack")]);
        Ok(facts)
    }

    fn wrap_absorb(&self, input: &Shape, acc: &Shape, facts: &mut Facts) -> Result<String, String> {
        let interface = |sponge: &str, empty: &str, absorb: &str, drain: &str| {
            format!(
                "alias Sponge = {sponge};\nfn sponge() -> Sponge {{ return {empty}; }}\n\
                 fn absorb(into: ptr<function, Sponge>, x: In, at: WrPosition) -> bool {{ {absorb}; }}\n\
                 fn drain(full: Sponge) -> Acc {{ return {drain}; }}\n"
            )
        };
        let some_part_absorbs = self.parts.iter().any(|(_, part)| part.absorbs);
        let Some(absorb) = self.function("absorb").filter(|_| self.parts.is_empty() || some_part_absorbs) else {
            return Ok(interface("Acc", "identity()", "*into = combine(*into, lift(x, at)); return true", "full"));
        };
        facts.absorbs = self.is_order_free;
        if !facts.absorbs && self.parts.is_empty() {
            return Err("only an operator declared both `commutative()` and `exact()` may define `absorb`".into());
        }
        let wanted = || {
            let signature = "(into: ptr<function, Sponge>, x: In, at: WrPosition) -> bool`, where `Sponge` is the \
                             accumulator or what `fn drain(sponge: Sponge) -> Acc` takes";
            self.mismatch("absorb", signature)
        };
        let name = |ty| type_name(self.module, ty);
        let at = self.position_argument(absorb, 2).ok_or_else(wanted)?;
        let TypeInner::Pointer { base, space: AddressSpace::Function } =
            self.module.types[absorb.arguments[0].ty].inner
        else {
            return Err(wanted());
        };
        let sponge = name(base)?;
        let call = format!("own_absorb(into, from_words(x){at})");
        let call = match absorb.result.as_ref().map(|result| name(result.ty)).transpose()?.as_deref() {
            None => format!("{call}; return true"),
            Some("bool") => format!("return {call}"),
            Some(_) => return Err(wanted()),
        };
        let drains = |drain: &Function| {
            matches!(&drain.arguments[..], [full] if name(full.ty).as_ref() == Ok(&sponge))
                && drain.result.as_ref().is_some_and(|result| name(result.ty).as_ref() == Ok(&acc.name))
        };
        // A combinator's sponge holds its parts', which need not start zeroed.
        let empty = if self.function("sponge").is_some() && some_part_absorbs { "own_sponge()" } else { "Sponge()" };
        match self.function("drain") {
            _ if name(absorb.arguments[1].ty)? != input.name => Err(wanted()),
            Some(drain) if drains(drain) => Ok(interface(&sponge, empty, &call, "own_drain(full)")),
            None if sponge == acc.name => Ok(interface("Acc", "identity()", &call, "full")),
            Some(_) => Err(self.mismatch("drain", "(sponge: Sponge) -> Acc`, where `Sponge` is what `absorb` fills")),
            None => Err(wanted()),
        }
    }
}
