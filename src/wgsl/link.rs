//! Validates an operator's WGSL, and joins it to that of its parts under names that collide with nothing.

use super::interface::{Facts, OPERATOR, OWN, Own, Resource};
use super::loops::has_loop;
use super::modules::{Entry, Module};
use super::reflect::{ENABLES_F64, LARGEST_TYPE_BYTES, validated};
use super::{fxc, syntax, text};
use crate::config::platform::F64;
use crate::config::table::LONGEST_UNROLLED;
use crate::op::{Atomic, Code, FILTER, KEY_PART, Overrides, Revision, Role, RustType, Wgsl};
use crate::types::WordKind;
use crate::{Error, Result};
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// What a function that holds a loop is taken to run, unless its operator says.
const ASSUMED_LOOP_STEPS: u32 = 256;
/// The functions that are called with each element.
const OF_ELEMENTS: [&str; 4] = ["keep", "map", "lift", "absorb"];

/// A source behind the interface of its [`Role`], and what is known of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkedOp {
    pub name: String,
    pub text: String,
    pub directives: BTreeSet<String>,
    pub uses_f64: bool,
    pub resources: Vec<Resource>,
    pub commutative: bool,
    pub exact: bool,
    pub is_running: bool,
    /// Whether every copy of its code gives an accumulator the same bits. A user's does if it is marked exact.
    pub is_pinned: bool,
    /// How the accumulator's words merge atomically. If there are fewer of these than of those, they cannot.
    pub atomics: Vec<Atomic>,
    /// Whether any function holds a loop, whatever its operator says.
    pub has_loops: bool,
    /// Whether a user's loop has a length that is neither plain to see nor declared, or plainly passes the declared one.
    pub has_unbounded_loops: bool,
    /// Whether a user's function of each element does float arithmetic, which two copies of it may round otherwise.
    pub rounds: bool,
    /// The most elements whose total is sure to fit, if it holds one of narrow integers that nothing watches.
    pub longest_safe: Option<u64>,
    /// Whether it holds one that raises an alarm.
    pub watches_totals: bool,
    /// Whether a user's code in it would make FXC drop barriers.
    pub subtracts_long_sum: bool,
    /// The accumulators within it that stored states may hold otherwise, each with its first word.
    pub revisions: Vec<(u32, Revision)>,
    /// The fields of a position that it may read, its key function aside.
    pub reads_index: bool,
    pub reads_count: bool,
    pub reads_texel: bool,
    pub reads_segment: bool,
    /// The loop iterations of its key function.
    pub key_steps: u32,
    facts: Facts,
}

impl std::ops::Deref for LinkedOp {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        &self.facts
    }
}

impl LinkedOp {
    pub fn new(wgsl: &Wgsl, role: &Role, f64: F64) -> Result<Self> {
        let mut linked = link(wgsl, role, f64, &mut 0)?;
        linked.text = text::prefix_names(&linked.text, "wr_op_");
        linked.is_running = wgsl.is_running;
        // Kernels move a wide value word by word, in loops that count against the budget too.
        let rolled = |words: u32| if words > LONGEST_UNROLLED { words } else { 0 };
        let facts = &mut linked.facts;
        facts.steps = facts.steps.max(rolled(facts.in_words.max(facts.acc_words)));
        facts.finish_steps = facts.finish_steps.saturating_add(rolled(facts.out_words));
        Ok(linked)
    }

    /// Whether neither order nor grouping can change a result.
    pub fn is_order_free(&self) -> bool {
        self.commutative && self.exact
    }
}

fn helper_names() -> impl Iterator<Item = &'static str> {
    Module::named("helpers")
        .into_iter()
        .flat_map(|module| &module.items)
        .map(|item| item.name)
        .filter(|&name| name != "F64")
}

/// All the public helpers, under their own names.
pub(super) fn helpers(has_f64: bool) -> Result<&'static str> {
    static TEXTS: LazyLock<[Result<String>; 2]> = LazyLock::new(|| {
        let roots = &helper_names().map(|name| (name, name)).collect::<Vec<_>>();
        [false, true].map(|has_f64| {
            let overrides = Overrides::default().with("F64", has_f64);
            Ok(Entry { module: "helpers", roots, overrides, ..Entry::default() }.resolve()?.text)
        })
    });
    TEXTS[usize::from(has_f64)].as_deref().map_err(Error::clone)
}

/// The plain WGSL of `wgsl` itself, which defines some of `entries`.
fn source_of(wgsl: &Wgsl, entries: &[&str]) -> Result<String> {
    let built_in = match &wgsl.code {
        Code::Text(text) => return Ok(text.to_string()),
        Code::BuiltIn(built_in) => built_in,
    };
    let (module, stem) = match built_in.path.rsplit_once("::").filter(|_| Module::named(built_in.path).is_none()) {
        Some((module, stem)) => (module, Some(stem)),
        None => (built_in.path, None),
    };
    let own_name = |entry: &&str| match (stem, entries) {
        (None, _) => entry.to_string(),
        (Some(function), [_]) => function.to_owned(),
        (Some(stem), _) => format!("{stem}_{entry}"),
    };
    let own_names: Vec<String> = entries.iter().map(own_name).collect();
    let parts = wgsl.parts.iter().map(|part| (part.name, format!("{}_", part.name)));
    let request = Entry {
        module,
        roots: &own_names.iter().map(String::as_str).zip(entries.iter().copied()).collect::<Vec<_>>(),
        overrides: built_in.overrides.clone(),
        outside: &parts.chain([("helpers", String::new())]).collect::<Vec<_>>(),
        // Its loops touch no memory, so they compile fastest written out. A longer one is over a type that is refused.
        longest_unrolled: LARGEST_TYPE_BYTES / 4,
        ..Entry::default()
    };
    Ok(request.resolve()?.text)
}

fn link(wgsl: &Wgsl, role: &Role, f64: F64, next_binding: &mut u32) -> Result<LinkedOp> {
    let (entries, input, output) = match role {
        Role::Operator { input, output } => (OPERATOR.to_vec(), input, output),
        Role::Function { entry, input, output } => (vec![*entry], input, output),
        Role::Predicate { input } => (vec!["keep"], input, &None),
    };
    let (directives, source) = text::split_directives(&source_of(wgsl, &entries)?);
    let uses_f64 = text::mentions(&source, |word| word == "f64" || word == "wr_pin_f64" || word.starts_with("wr_f64_"));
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
    let reads = |field| text::mentions(&source, |word| word == "WrPosition") && text::has_member(&source, field);
    let mut linked = LinkedOp {
        name: wgsl.name.to_string(),
        directives: directives.into_iter().filter(|directive| !directive.contains("wgpu_f64")).collect(),
        uses_f64,
        commutative: wgsl.commutative,
        exact: wgsl.exact,
        is_pinned: if let Code::BuiltIn(built_in) = &wgsl.code { !built_in.is_approximate } else { wgsl.exact },
        atomics: wgsl.atomics.clone(),
        longest_safe: wgsl.narrow_total.as_ref().map(|total| total.longest_safe()),
        watches_totals: text::mentions(&source, |word| word == "wr_has_wrapped"),
        reads_index: reads("index"),
        reads_count: reads("count"),
        reads_texel: reads("texel"),
        reads_segment: reads("segment"),
        ..LinkedOp::default()
    };
    let (mut parts, mut words_of_parts) = (Vec::new(), 0);
    for part in &wgsl.parts {
        let (prefix, mut inner) = (format!("{}_", part.name), link(&part.wgsl, &part.role, f64, next_binding)?);
        linked.text += &text::prefix_names(&inner.text, &prefix);
        linked.directives.append(&mut inner.directives);
        linked.resources.append(&mut inner.resources);
        linked.uses_f64 |= inner.uses_f64;
        linked.subtracts_long_sum |= inner.subtracts_long_sum;
        linked.has_unbounded_loops |= inner.has_unbounded_loops;
        linked.rounds |= inner.rounds;
        linked.watches_totals |= inner.watches_totals;
        linked.longest_safe = linked.longest_safe.into_iter().chain(inner.longest_safe).min();
        linked.is_pinned &= inner.is_pinned || part.role.is_then();
        if part.name == KEY_PART {
            linked.key_steps = inner.steps;
        } else {
            linked.reads_index |= inner.reads_index;
            linked.reads_count |= inner.reads_count;
            linked.reads_texel |= inner.reads_texel;
            linked.reads_segment |= inner.reads_segment;
        }
        for _ in 0..part.lanes {
            linked.revisions.extend(inner.revisions.iter().map(|&(word, revision)| (words_of_parts + word, revision)));
            linked.atomics.extend(&inner.atomics);
            words_of_parts += inner.acc_words;
        }
        parts.push((prefix, inner.facts));
    }

    linked.reads_count &= !matches!(&wgsl.code, Code::BuiltIn(built_in) if built_in.path == FILTER);

    let invalid = |message: String| Error::Wgsl { name: wgsl.name.to_string(), message };
    check_names(&source).map_err(invalid)?;
    let renamed = text::prefix_names(&source, OWN);
    let (module, parsed) = parse(&source, &renamed, &linked, helpers(linked.uses_f64)?).map_err(invalid)?;
    let loop_steps = wgsl.loop_steps.unwrap_or(ASSUMED_LOOP_STEPS);
    let own = Own { module: &module, text: &parsed, loop_steps, is_order_free: linked.is_order_free(), parts: &parts };
    own.check_stage(&entries).map_err(invalid)?;
    linked.has_loops = module.functions.iter().any(|(_, function)| has_loop(function));
    if matches!(wgsl.code, Code::Text(_)) {
        linked.subtracts_long_sum = fxc::subtracts_long_sum(&module);
        linked.rounds = entries.iter().filter(|entry| OF_ELEMENTS.contains(entry)).any(|entry| own.rounds(entry));
        linked.has_unbounded_loops = match own.turns(&entries) {
            Some(turns) if turns.most <= loop_steps.into() => false,
            turns => wgsl.loop_steps.is_none() || turns.is_some_and(|turns| turns.is_fixed),
        };
    }
    let resources = own.resources(*next_binding, role.is_then(), wgsl.raw_bits).map_err(invalid)?;
    linked.text += &text::shift_bindings(&renamed, *next_binding);
    // The source may end in a comment.
    linked.text.push('\n');
    *next_binding = resources.iter().map(|resource| resource.binding + 1).max().unwrap_or(*next_binding);
    linked.resources.extend(resources);

    let facts = match role {
        Role::Operator { .. } => own.wrap_operator(&mut linked.text),
        _ => own.wrap_function(entries[0], matches!(role, Role::Function { .. }), &mut linked.text),
    };
    linked.facts = facts.map_err(invalid)?;
    // A combinator's accumulator ends with those of its parts.
    let own_words = linked.acc_words - words_of_parts;
    linked.revisions.iter_mut().for_each(|(word, _)| *word += own_words);
    linked.revisions.extend(wgsl.revision.map(|revision| (0, revision)));
    check_type(wgsl, "input", input.as_ref(), &linked.takes)?;
    check_type(wgsl, "result", output.as_ref(), &linked.gives)?;
    Ok(linked)
}

fn check_type(wgsl: &Wgsl, what: &str, rust: Option<&RustType>, kinds: &[WordKind]) -> Result<()> {
    let Some(RustType(rust)) = rust else { return Ok(()) };
    let what = format!("the {what} of `{}`", wgsl.name);
    if rust.len() != kinds.len() {
        return Err(Error::Layout { what, rust: rust.len() as u64 * 4, wgsl: kinds.len() as u64 * 4 });
    }
    // The built-ins take floats by their bits on purpose.
    let is_checked = matches!(wgsl.code, Code::Text(_)) && !wgsl.raw_bits;
    let Some(word) = (0..kinds.len()).find(|&word| is_checked && !rust[word].suits(kinds[word])) else { return Ok(()) };
    Err(Error::Refused(format!(
        "{what} has {} at byte {} in Rust and {} there in WGSL, and nothing converts it; give both the same type, or \
         call `Wgsl::raw_bits` if the bits are meant",
        rust[word].name(),
        4 * word,
        kinds[word].name()
    )))
}

fn check_names(source: &str) -> Result<(), String> {
    if text::calls(source, "WrPosition") {
        return Err("`WrPosition` may gain fields, so it has no constructor; copy `at` and set its fields".into());
    }
    let declared = text::declared_names(&syntax::tokens(source));
    let taken = helper_names().find(|name| declared.contains(name));
    taken.map_or(Ok(()), |name| Err(format!("`{name}` is one of the library's helpers; give yours another name")))
}

/// Parses the renamed source, which can shadow no built-in that the helpers need, and returns the text too.
fn parse(source: &str, renamed: &str, linked: &LinkedOp, helpers: &str) -> Result<(naga::Module, String), String> {
    // All on the first line, so that reports give the source's own line numbers.
    let mut directives: String = linked.directives.iter().map(|directive| directive.replace('\n', " ")).collect();
    directives.extend((linked.uses_f64 && ENABLES_F64).then_some("enable wgpu_f64; "));
    let whole = |own: &str| [&directives, own, "\n", &linked.text, helpers].concat();
    // naga rejects some valid mixes of aliases and their types.
    let plain = text::write_out_aliases(&whole(renamed));
    let error = match validated(&plain) {
        Ok(module) => return Ok((module, plain)),
        Err(error) => error,
    };
    // The user's own text makes the better report. One that breaks off, as with a missing brace, would be blamed on
    // the text that follows it.
    let alone = directives.clone() + source.trim_end();
    let unfinished = naga::front::wgsl::parse_str(&alone).err();
    let unfinished =
        unfinished.filter(|error| error.location(&alone).is_none_or(|at| at.offset as usize >= alone.len()));
    Err(unfinished
        .map(|error| error.emit_to_string(&alone))
        .or_else(|| validated(&whole(source)).err())
        .unwrap_or(error))
}
