//! Validates an operator's WGSL and wraps it in the one interface that all kernels call.

use super::reflect::{Shape, fragment_only, has_loop, loop_steps, type_name};
use super::{F64, text};
use crate::op::{Atomic, Revision, Role, Wgsl};
use crate::{Error, Result};
use naga::common::wgsl::TypeContext;
use naga::front::wgsl::ParseError;
use naga::{AddressSpace, Function, Module, StorageAccess, TypeInner, valid};
use std::collections::BTreeSet;

/// What a function that holds a loop is taken to run, unless its operator says.
const ASSUMED_LOOP_STEPS: u32 = 256;

/// A uniform or storage buffer that the operator's source declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Resource {
    /// The number in the source, by which the caller supplies it.
    pub number: u32,
    /// The number in the complete shader, where several parts may have used the same one.
    pub binding: u32,
    pub is_uniform: bool,
    /// Whether its type has no run-time array, so that `least_bytes` is all that is read.
    pub is_fixed_size: bool,
    pub least_bytes: u64,
}

/// A source with the items that [`Role`] lists, and what is known of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Linked {
    pub name: String,
    pub text: String,
    pub directives: BTreeSet<String>,
    pub uses_f64: bool,
    pub resources: Vec<Resource>,
    pub commutative: bool,
    pub exact: bool,
    pub absorbs: bool,
    pub atomics: Vec<Atomic>,
    pub in_words: u32,
    pub out_words: u32,
    /// The accumulator packed, and as an element of an array in workgroup memory.
    pub acc_words: u32,
    pub acc_bytes: u32,
    /// The accumulators within it that stored states of version 1 hold otherwise, each with its first word.
    pub revisions: Vec<(u32, Revision)>,
    /// Loop iterations in one call of `finish`, and of any other function.
    pub finish_steps: u32,
    pub steps: u32,
    /// Whether any function holds a loop, whatever its operator says.
    pub has_loops: bool,
}

impl Linked {
    pub fn new(wgsl: &Wgsl, role: Role, f64: F64) -> Result<Self> {
        let mut linked = link(wgsl, role, f64, &mut 0)?;
        linked.text = text::prefix_names(&linked.text, "wr_op_");
        // Kernels move a wide value word by word, in loops that count against the budget too.
        let rolled = |words: u32| if words > text::LONGEST_UNROLLED { words } else { 0 };
        linked.steps = linked.steps.max(rolled(linked.in_words.max(linked.acc_words)));
        linked.finish_steps = linked.finish_steps.saturating_add(rolled(linked.out_words));
        Ok(linked)
    }

    /// Whether neither order nor grouping can change a result.
    pub fn is_order_free(&self) -> bool {
        self.commutative && self.exact
    }
}

/// The public helpers.
pub(super) fn helpers(f64: F64) -> String {
    let for_f64: &[&str] = match f64 {
        F64::Absent => &[],
        F64::Enabled | F64::Implicit => &[wgsl!("lib/f64"), wgsl!("lib/f64_bits")],
    };
    wgsl!("lib/helpers").to_owned() + &for_f64.concat()
}

fn link(wgsl: &Wgsl, role: Role, f64: F64, next_binding: &mut u32) -> Result<Linked> {
    let uses_f64 =
        text::mentions(&wgsl.source, |word| word == "f64" || word == "wr_pin_f64" || word.starts_with("wr_f64_"));
    match (&wgsl.without_f64, f64) {
        (Some(fallback), F64::Absent) => return link(fallback, role, f64, next_binding),
        (None, F64::Absent) if uses_f64 => {
            return Err(Error::Unsupported(format!(
                "`{}` needs f64 arithmetic, which this device lacks; use f32, or a Vulkan device with SHADER_F64 and SHADER_INT64",
                wgsl.name
            )));
        }
        _ => {}
    }
    let (directives, source) = text::split_directives(&wgsl.source);
    let mut linked = Linked {
        name: wgsl.name.to_string(),
        directives: directives.into_iter().filter(|directive| !directive.contains("wgpu_f64")).collect(),
        uses_f64,
        commutative: wgsl.commutative,
        exact: wgsl.exact,
        atomics: wgsl.atomics.clone(),
        ..Linked::default()
    };
    let mut parts = Vec::new();
    for part in &wgsl.parts {
        let mut inner = link(&part.wgsl, part.role, f64, next_binding)?;
        linked.text += &text::prefix_names(&inner.text, &format!("{}_", part.name));
        linked.directives.append(&mut inner.directives);
        linked.resources.append(&mut inner.resources);
        linked.uses_f64 |= inner.uses_f64;
        parts.push((format!("{}_", part.name), inner));
    }

    let invalid = |message: String| Error::Wgsl { name: wgsl.name.to_string(), message };
    if text::calls(&source, "WrPosition") {
        return Err(invalid(
            "`WrPosition` may gain fields, so it has no constructor; copy `at` and set its fields".into(),
        ));
    }
    let (module, text) = parse(&source, &linked).map_err(invalid)?;
    let own = Own { module: &module, text: &text, wgsl, parts: &parts };
    own.check_stage(role).map_err(invalid)?;
    linked.has_loops = module.functions.iter().any(|(_, function)| has_loop(function));
    let resources = own.resources(*next_binding).map_err(invalid)?;
    linked.text += &text::prefix_names(
        &text::shift_bindings(&text::unroll(&source, text::LONGEST_UNROLLED), *next_binding),
        "own_",
    );
    *next_binding = resources.iter().map(|resource| resource.binding + 1).max().unwrap_or(*next_binding);
    linked.resources.extend(resources);

    let (sizes, (input, output)) = match role {
        Role::Operator { input, output } => (own.wrap_operator(&mut linked), (input, output)),
        Role::Function { entry, input, output } => (own.wrap_function(entry, true, &mut linked), (input, output)),
        Role::Predicate { input } => (own.wrap_function("keep", false, &mut linked), (input, None)),
    };
    sizes.map_err(invalid)?;
    linked.revisions.extend(wgsl.revision.map(|revision| (0, revision)));
    // A combinator's accumulator ends with those of its parts, in order.
    let mut first = linked.acc_words - parts.iter().map(|(_, part)| part.acc_words).sum::<u32>();
    for (_, part) in &parts {
        linked.revisions.extend(part.revisions.iter().map(|&(word, revision)| (first + word, revision)));
        first += part.acc_words;
    }
    for (what, rust, words) in [("input", input, linked.in_words), ("result", output, linked.out_words)] {
        if let Some(rust) = rust.filter(|&rust| rust != words) {
            let what = format!("the {what} of `{}`", wgsl.name);
            return Err(Error::Layout { what, rust: u64::from(rust) * 4, wgsl: u64::from(words) * 4 });
        }
    }
    Ok(linked)
}

/// The source comes first, so that reports give its own line numbers.
fn parse(source: &str, linked: &Linked) -> Result<(Module, String), String> {
    let mut whole: String = linked.directives.iter().map(|directive| directive.replace('\n', " ")).collect();
    if linked.uses_f64 {
        whole += "enable wgpu_f64; ";
    }
    whole += source;
    let own_end = whole.trim_end().len();
    whole.extend(["\n", &linked.text, &helpers(if linked.uses_f64 { F64::Enabled } else { F64::Absent })]);
    // naga rejects some valid mixes of aliases and their types, but the user's own text makes the better report.
    let plain = text::write_out_aliases(&whole);
    let module = validated(&plain, own_end).map_err(|error| validated(&whole, own_end).err().unwrap_or(error))?;
    Ok((module, plain))
}

fn validated(whole: &str, own_end: usize) -> Result<Module, String> {
    let module = naga::front::wgsl::parse_str(whole).map_err(|error| {
        // A source that breaks off, as with a missing brace, would be blamed on the text that follows it.
        let own = whole.get(..own_end).unwrap_or(whole);
        let is_at_end = |error: &ParseError| error.location(own).is_none_or(|at| at.offset as usize >= own_end);
        let unfinished = naga::front::wgsl::parse_str(own).err().filter(is_at_end);
        unfinished.map_or_else(|| error.emit_to_string(whole), |error| error.emit_to_string(own))
    })?;
    valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::all())
        .validate(&module)
        .map_err(|error| error.emit_to_string(whole))?;
    Ok(module)
}

/// A parsed source, seen apart from its parts and the helpers.
struct Own<'a> {
    module: &'a Module,
    /// What was parsed.
    text: &'a str,
    wgsl: &'a Wgsl,
    /// Each with its prefix.
    parts: &'a [(String, Linked)],
}

impl Own<'_> {
    fn part_of(&self, name: &str) -> Option<&Linked> {
        self.parts.iter().find(|(prefix, _)| name.starts_with(prefix)).map(|(_, part)| part)
    }

    fn renamed(&self, name: &str) -> String {
        if self.part_of(name).is_some() || name == "WrPosition" { name.into() } else { format!("own_{name}") }
    }

    fn shape(&self, ty: naga::Handle<naga::Type>) -> Result<Shape, String> {
        Shape::of(self.module, ty, &|name| self.renamed(name))
    }

    /// The shape of an element or a result, which Rust must be able to share.
    fn shared_shape(&self, ty: naga::Handle<naga::Type>) -> Result<Shape, String> {
        let shape = self.shape(ty)?;
        if shape.has_bool() { Err("an element or result cannot hold a bool; use a u32".into()) } else { Ok(shape) }
    }

    fn function(&self, name: &str) -> Option<&Function> {
        self.module.functions.iter().map(|(_, function)| function).find(|f| f.name.as_deref() == Some(name))
    }

    /// A source may hold functions for other shaders too, as long as the library's kernels do not reach them.
    fn check_stage(&self, role: Role) -> Result<(), String> {
        let entries = match role {
            Role::Operator { .. } => vec!["identity", "lift", "combine", "finish", "absorb", "drain"],
            Role::Function { entry, .. } => vec![entry],
            Role::Predicate { .. } => vec!["keep"],
        };
        let mut functions = entries.into_iter().filter_map(|name| self.function(name));
        let Some(span) = functions.find_map(|function| fragment_only(self.module, function)) else { return Ok(()) };
        let (line, culprit) = (span.location(self.text).line_number, &self.text[span]);
        Err(format!(
            "wgsl:{line}: `{culprit}` works only in a fragment shader, and this runs in a compute shader; remove it"
        ))
    }

    /// Says how the function `name` falls short of `signature`.
    fn mismatch(&self, name: &str, signature: &str) -> String {
        let Some((handle, function)) = self.module.functions.iter().find(|(_, f)| f.name.as_deref() == Some(name))
        else {
            return format!("it must define `fn {name}{signature}");
        };
        let written = |ty| self.module.to_ctx().type_to_string(ty);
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
            self.part_of(callee).map(|part| if callee.ends_with("_finish") { part.finish_steps } else { part.steps })
        };
        let assumed = self.wgsl.loop_steps.unwrap_or(ASSUMED_LOOP_STEPS);
        self.function(name).map_or(0, |function| loop_steps(self.module, function, assumed, &known))
    }

    /// What to add to a call of `function` with `leading` arguments: the position, if it takes one.
    fn position_argument(&self, function: &Function, leading: usize) -> Option<&'static str> {
        match function.arguments.get(leading..)? {
            [] => Some(""),
            [at] if self.module.types[at.ty].name.as_deref() == Some("WrPosition") => Some(", at"),
            _ => None,
        }
    }

    fn resources(&self, base: u32) -> Result<Vec<Resource>, String> {
        if !self.module.entry_points.is_empty() || !self.module.overrides.is_empty() {
            return Err("it cannot have entry points or overrides; use plain functions and `const`".into());
        }
        let mut resources: Vec<Resource> = Vec::new();
        for (_, global) in self.module.global_variables.iter() {
            let name = global.name.as_deref().unwrap_or_default();
            if global.space == AddressSpace::Private || self.part_of(name).is_some() {
                continue;
            }
            let is_uniform = global.space == AddressSpace::Uniform;
            let is_readable = is_uniform || global.space == AddressSpace::Storage { access: StorageAccess::LOAD };
            let slot = global.binding.as_ref().filter(|slot| is_readable && slot.group == 1 && slot.binding < 64);
            let Some(slot) = slot.filter(|slot| resources.iter().all(|other| other.number != slot.binding)) else {
                return Err(format!(
                    "declare `{name}` as `var<uniform>` or `var<storage, read>` in `@group(1)`, with a binding number \
                     of its own below 64"
                ));
            };
            let ty = &self.module.types[global.ty].inner;
            let (least_bytes, is_fixed_size) =
                (ty.size(self.module.to_ctx()).into(), !ty.is_dynamically_sized(&self.module.types));
            resources.push(Resource {
                number: slot.binding,
                binding: base + slot.binding,
                is_uniform,
                is_fixed_size,
                least_bytes,
            });
        }
        Ok(resources)
    }

    fn wrap_function(&self, entry: &str, gives_words: bool, linked: &mut Linked) -> Result<(), String> {
        let result = if gives_words { "Out" } else { "bool" };
        let wanted = || self.mismatch(entry, &format!("(x: In, at: WrPosition) -> {result}`, where `at` is optional"));
        let function = self.function(entry).ok_or_else(wanted)?;
        let at = self.position_argument(function, 1).ok_or_else(wanted)?;
        let returned = function.result.as_ref().ok_or_else(wanted)?.ty;
        let input = self.shared_shape(function.arguments[0].ty)?;
        let mut call = format!("own_{entry}(from_words(x){at})");
        if gives_words {
            let output = self.shared_shape(returned)?;
            linked.out_words = output.words();
            linked.text += &format!("alias Out = array<u32, {}>;\n{}", output.words(), output.packer("to_words"));
            call = format!("to_words({call})");
        } else if self.module.types[returned].inner != TypeInner::Scalar(naga::Scalar::BOOL) {
            return Err(wanted());
        }
        linked.in_words = input.words();
        linked.steps = self.steps(entry);
        linked.text += &format!(
            "alias In = array<u32, {}>;\n{}fn call(x: In, at: WrPosition) -> {result} {{ return {call}; }}\n",
            input.words(),
            input.unpacker("from_words")
        );
        Ok(())
    }

    fn wrap_operator(&self, linked: &mut Linked) -> Result<(), String> {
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
        let absorbing = self.wrap_absorb(&input, &acc, linked)?;

        let mut layouts = naga::proc::Layouter::default();
        layouts.update(self.module.to_ctx()).map_err(|error| error.to_string())?;
        // naga takes a bool for one byte, where drivers take four.
        let bools_as_words = if acc.has_bool() { packed.size.next_multiple_of(16) } else { 0 };
        linked.acc_bytes = layouts[acc_type].to_stride() + bools_as_words;
        (linked.in_words, linked.out_words, linked.acc_words) = (input.words(), output.words(), packed.words());
        linked.steps =
            ["identity", "lift", "combine", "absorb", "drain"].map(|f| self.steps(f)).into_iter().fold(0, u32::max);
        linked.finish_steps = self.steps("finish");
        linked.text += &format!(
            "\nalias In = array<u32, {}>;\nalias Out = array<u32, {}>;\nalias Words = array<u32, {}>;\nalias Acc = {};\n\
             fn identity() -> Acc {{ return own_identity(); }}\n\
             fn lift(x: In, at: WrPosition) -> Acc {{ return {lift}; }}\n\
             fn combine(left: Acc, right: Acc) -> Acc {{ return own_combine(left, right); }}\n\
             fn finish(acc: Acc, at: WrPosition) -> Out {{ return to_words({finish}); }}\n{absorbing}",
            linked.in_words, linked.out_words, linked.acc_words, acc.name,
        );
        linked.text.extend([input.unpacker("from_words"), output.packer("to_words")]);
        linked.text.extend([packed.packer("pack"), packed.unpacker("unpack")]);
        Ok(())
    }

    fn wrap_absorb(&self, input: &Shape, acc: &Shape, linked: &mut Linked) -> Result<String, String> {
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
        linked.absorbs = linked.is_order_free();
        if !linked.absorbs && self.parts.is_empty() {
            return Err("only an operator declared both `commutative()` and `exact()` may define `absorb`".into());
        }
        let wanted = || {
            let signature = "(into: ptr<function, Sponge>, x: In, at: WrPosition) -> bool`, where `Sponge` is the \
                             accumulator or what `fn drain(sponge: Sponge) -> Acc` takes";
            self.mismatch("absorb", signature)
        };
        let name = |ty| type_name(self.module, ty, &|name| self.renamed(name));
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
