//! Evaluates constant expressions, by WGSL's own rules.

use naga::{Expression, Literal};
use std::collections::HashMap;
use std::sync::{LazyLock, Mutex, PoisonError};

/// The value, as a literal, of a boolean or integer expression that holds no name but WGSL's own.
pub(super) fn evaluate(expression: &str) -> Result<String, String> {
    // The same few come up in every shader.
    static KNOWN: LazyLock<Mutex<HashMap<String, String>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(value) = known.get(expression) {
        return Ok(value.clone());
    }
    let module = naga::front::wgsl::parse_str(&format!("var<private> value = {expression};"));
    let module = module.map_err(|error| format!("`{expression}` is no constant: {error}"))?;
    let value = module.global_variables.iter().find_map(|(_, value)| value.init);
    let value = match value.map(|value| &module.global_expressions[value]) {
        Some(Expression::Literal(Literal::Bool(flag))) => flag.to_string(),
        Some(Expression::Literal(Literal::U32(number))) => format!("{number}u"),
        Some(Expression::Literal(Literal::I32(number))) => number.to_string(),
        _ => return Err(format!("`{expression}` is neither a bool nor an integer")),
    };
    Ok(known.entry(expression.into()).or_insert(value).clone())
}
