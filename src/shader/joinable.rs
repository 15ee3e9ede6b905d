//! The workgroup reduce as WGSL that an application joins to its own shader.

use super::reflect::Shape;
use super::{Geometry, Parts, text};
use crate::element::Layout;
use crate::{Error, Result, Scalar};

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
    let module = naga::front::wgsl::parse_str(&format!("var<private> value: {name};")).map_err(|e| e.to_string());
    let shape = module.and_then(|module| {
        let ty = module.global_variables.iter().map(|(_, global)| global.ty).next().ok_or(name)?;
        Shape::of(&module, ty, &str::to_owned)
    });
    shape.map_err(Error::Invalid)
}

pub(crate) fn source(parts: &Parts, output: Layout, prefix: &str, workgroup: u32, application: &str) -> Result<String> {
    let is_name = prefix.starts_with(|c: char| c.is_ascii_alphabetic())
        && prefix.chars().all(|c| c == '_' || c.is_ascii_alphanumeric());
    if !is_name {
        return Err(Error::Invalid(format!("`{prefix}` cannot begin a WGSL name; use letters, digits and `_`")));
    }
    if !workgroup.is_power_of_two() || parts.workgroup(workgroup, 1) != workgroup {
        return Err(Error::Invalid(format!(
            "a workgroup of {workgroup} cannot reduce `{}`; use a power of two up to {}",
            parts.op.name,
            parts.workgroup(1024, 1)
        )));
    }
    let (element, result) =
        (natural_shape(parts.inputs[0], parts.op.in_words)?, natural_shape(output, output.words())?);
    let subgroups = parts.target.subgroups && parts.target.switches.emulated_lanes.is_none();
    let mut shader = parts.assembly(Geometry { workgroup, ..Geometry::SINGLE });
    shader.flag("SUBGROUPS", subgroups && !parts.target.guesses_subgroup_id).fold(parts.radix());
    shader.add(if subgroups { wgsl!("workgroup/native_shuffle") } else { wgsl!("workgroup/no_shuffle") });
    shader.add(wgsl!("workgroup/lanes")).add(wgsl!("workgroup/butterfly")).add(wgsl!("workgroup/joinable"));
    shader.add(&format!("\nalias Element = {};\nalias Output = {};\n", element.name, result.name));
    shader.add(&element.packer("wr_element_words")).add(&result.unpacker("wr_output_value"));
    let (directives, body) = shader.text(subgroups);
    // Directives must open the module. They share its first line, so that errors keep their line numbers.
    Ok(directives.replace('\n', " ") + application + "\n" + &text::prefix_names(&body, &format!("{prefix}_")))
}
