//! The workgroup reduce and scans as WGSL that an application joins to its own shader.

use super::modules::Entry;
use super::reflect::{ENABLES_F64, Shape, reaches, validated};
use super::syntax::{Kind, tokens};
use super::{Geometry, LinkedSpec, fxc, text};
use crate::config::platform::F64;
use crate::types::Layout;
use crate::{Error, Result, Scalar};
use std::collections::HashMap;

/// What an application gains, behind its prefix.
const PUBLIC: [&str; 6] = ["reduce", "all_reduce", "usable_lanes", "rank_of", "Element", "Output"];
/// It gains these only if it calls them, so it may have the names for its own.
const SCANS: [&str; 2] = ["scan", "exclusive_scan"];
/// The constant that tells a later join, which checks the whole shader, the workgroup size of this one.
const SIZE: &str = "wr_joined_size";

/// The WGSL type that an application would write for an element or result.
fn natural_shape(layout: Layout, words: u32) -> Result<Shape> {
    let scalar = match layout.scalar {
        Scalar::F32 | Scalar::F16 | Scalar::Bf16 => "f32",
        Scalar::I32 | Scalar::I16 | Scalar::I8 => "i32",
        _ => "u32",
    };
    let name = match words {
        1 => scalar.to_owned(),
        2..=4 => format!("vec{words}<{scalar}>"),
        _ => format!("array<{scalar}, {words}>"),
    };
    let shape = validated(&format!("var<private> value: {name};")).and_then(|module| {
        let ty = module.global_variables.iter().map(|(_, global)| global.ty).next().ok_or(name)?;
        Shape::of(&module, ty)
    });
    shape.map_err(Error::Invalid)
}

pub(crate) fn source(
    linked: &LinkedSpec,
    output: Layout,
    prefix: &str,
    workgroup: u32,
    application: &str,
) -> Result<String> {
    let is_name = prefix.starts_with(|c: char| c.is_ascii_alphabetic())
        && prefix.chars().all(|c| c == '_' || c.is_ascii_alphanumeric());
    if !is_name {
        return Err(Error::Invalid(format!("`{prefix}` cannot begin a WGSL name; use letters, digits and `_`")));
    }
    if !workgroup.is_power_of_two() || linked.workgroup(workgroup, 1) != workgroup {
        return Err(Error::Invalid(format!(
            "a workgroup of {workgroup} cannot reduce `{}`; use a power of two up to {}",
            linked.op.name,
            linked.workgroup(linked.platform.limits.invocations, 1)
        )));
    }
    linked.check_unwatched(workgroup.into())?;
    let is_called = |name: &&str| text::free_names(&tokens(application)).contains(format!("{prefix}_{name}").as_str());
    let names: Vec<&str> = PUBLIC.into_iter().chain(SCANS.into_iter().filter(is_called)).collect();
    let (directives, library) = library(linked, output, workgroup, &names)?;
    let library = text::prefix_names(&library, &format!("{prefix}_"));
    let invalid = |message| Error::Wgsl { name: format!("the shader joined to `{prefix}`"), message };
    let application = stand_aside(application, &library, prefix).map_err(invalid)?;
    // Directives must open the module. They share its first line, so that errors keep their line numbers.
    let joined = directives.replace('\n', " ") + &application + "\n" + &library;
    let Some(module) = parsed(&joined, linked.platform.f64).map_err(invalid)? else { return Ok(joined) };
    check_sizes(&module)?;
    if linked.platform.may_use_fxc && fxc::subtracts_long_sum(&module) {
        return Err(fxc::refusal(&format!("the shader joined to `{prefix}`")));
    }
    Ok(joined)
}

/// Refuses an entry point that calls a reduce which was joined for workgroups of another size.
fn check_sizes(module: &naga::Module) -> Result<()> {
    let joins = module.constants.iter().filter_map(|(_, constant)| match module.global_expressions[constant.init] {
        naga::Expression::Literal(naga::Literal::U32(size)) => {
            Some((constant.name.as_ref()?.strip_suffix(SIZE)?, size))
        }
        _ => None,
    });
    for (stem, size) in joins {
        let is_reduce =
            |name: &str| matches!(name.strip_prefix(stem), Some("reduce" | "all_reduce" | "wr_joinable_prefix"));
        for entry in module.entry_points.iter().filter(|entry| reaches(module, &entry.function, is_reduce)) {
            let own = match entry.workgroup_size.iter().map(|&side| u64::from(side)).product::<u64>() {
                _ if entry.workgroup_size_overrides.is_some() => "a size that an `override` may change".to_owned(),
                own if own == u64::from(size) => continue,
                own => own.to_string(),
            };
            return Err(Error::Refused(format!(
                "`{stem}reduce` was joined for workgroups of {size}, and `{}` has {own}; give both the same constant size",
                entry.name
            )));
        }
    }
    Ok(())
}

/// The directives, and the declarations with no prefix yet.
fn library(linked: &LinkedSpec, output: Layout, workgroup: u32, names: &[&str]) -> Result<(String, String)> {
    let (directives, resolved) = (linked.assembly(Geometry { workgroup, ..Geometry::SINGLE }))
        .shuffling(linked.platform.switches.emulated_lanes.is_none())
        .with("RUNNING", linked.op.is_running)
        .with("TRUSTS_SUBGROUP_ID", !linked.platform.guesses_subgroup_id)
        .text(Entry {
            module: "workgroup::joinable",
            roots: &names.iter().map(|&name| (name, name)).collect::<Vec<_>>(),
            outside: &["element", "result"].map(|name| (name, format!("wr_{name}_"))),
            ..Entry::default()
        })?;
    let (element, result) =
        (natural_shape(linked.inputs[0], linked.op.in_words)?, natural_shape(output, output.words())?);
    let conversions = format!(
        "\nconst {SIZE} = {workgroup}u;\nalias wr_element_In = {};\nalias wr_result_Out = {};\n{}{}\
         fn wr_element_call(x: wr_element_In, at: WrPosition) -> wr_op_In {{ return wr_element_words(x); }}\n\
         fn wr_result_call(x: wr_op_Out, at: WrPosition) -> wr_result_Out {{ return wr_result_value(x); }}\n",
        element.name,
        result.name,
        element.packer("wr_element_words"),
        result.unpacker("wr_result_value"),
    );
    Ok((directives, text::write_out_aliases(&(resolved.text + &conversions))))
}

/// Renames what the application declares in place of a built-in that the library uses.
fn stand_aside(application: &str, library: &str, prefix: &str) -> Result<String, String> {
    let (own, needed) = (tokens(application), tokens(library));
    let needed = text::free_names(&needed);
    let mut renamed = HashMap::new();
    for (index, name) in own.iter().enumerate().filter(|(_, t)| t.kind == Kind::Declaration && needed.contains(t.text))
    {
        let mut head = own[..index].iter().rev().take_while(|token| !matches!(token.text, ";" | "}"));
        if head.any(|token| matches!(token.text, "compute" | "vertex" | "fragment" | "override")) {
            return Err(format!("the reduce needs WGSL's own `{}`; give yours another name", name.text));
        }
        renamed.insert(name.text, format!("{prefix}_wr_shadowed_{}", name.text));
    }
    Ok(text::rename(application, &renamed))
}

/// Validates the joined shader, unless it still waits to be joined to another operator.
fn parsed(joined: &str, f64: F64) -> Result<Option<naga::Module>, String> {
    let awaits = |name: &str| {
        PUBLIC.iter().chain(&SCANS).any(|own| name.strip_suffix(own).is_some_and(|stem| stem.ends_with('_')))
    };
    if text::mentions(joined, awaits) {
        return Ok(None);
    }
    // This naga knows no `enable subgroups`, which browsers want, and may want f64 enabled, which wgpu 30 does not.
    let (mut directives, rest) = text::split_directives(joined);
    directives.extend((f64 == F64::Implicit && ENABLES_F64).then(|| "enable wgpu_f64;".into()));
    let known = |directive: &String| directive.replace("subgroups", "f16");
    validated(&(directives.iter().map(known).collect::<String>() + &rest)).map(Some)
}
