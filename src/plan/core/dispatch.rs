//! One dispatch, as plain data.

use super::count::Formula;
use super::{Count, Range};
use crate::wgsl::{Binding, Shader};

#[derive(Clone, Debug)]
pub(crate) struct Dispatch {
    pub shader: Shader,
    /// A binding that is missing or empty here is not used, and gets a placeholder.
    pub bindings: Vec<(Binding, Range)>,
    pub(super) groups: Count,
    pub(super) fields: Vec<(&'static str, Count)>,
    /// For a dispatch that reads a live length: the formulas of variables that follow from it.
    pub(super) variables: Option<Vec<(u32, Formula)>>,
}

impl Dispatch {
    pub fn new(shader: &Shader, groups: impl Into<Count>) -> Self {
        Self {
            shader: shader.clone(),
            bindings: Vec::new(),
            groups: groups.into(),
            fields: Vec::new(),
            variables: None,
        }
    }

    /// Sets a field of the shader's struct in `shaders/params.wgsl`. Only the value's low 32 bits count, since
    /// addresses wrap.
    pub fn set(mut self, field: &'static str, value: impl Into<Count>) -> Self {
        self.fields.retain(|(known, _)| *known != field);
        self.fields.push((field, value.into()));
        self
    }

    /// Fails the tests if the shader reads a parameter that has no default and was not set.
    pub(super) fn check_fields(&self) {
        if cfg!(any(test, all(debug_assertions, feature = "unstable"))) {
            let is_unset = |field: &&&str| self.fields.iter().all(|(set, _)| set != *field);
            let unset: Vec<_> = self.shader.required.iter().filter(is_unset).collect();
            assert!(unset.is_empty(), "the {} reads {unset:?}, which its planner did not set", self.shader.label);
        }
    }

    /// Binds `range` if the shader has such a binding.
    pub fn bind(mut self, binding: Binding, range: Range) -> Self {
        self.bindings.retain(|(known, _)| *known != binding);
        if self.shader.bindings.contains(&binding)
            && range.size >= if matches!(binding, Binding::Vectors(_)) { 16 } else { 1 }
        {
            self.bindings.push((binding, range));
        }
        self
    }

    pub fn groups(self, groups: Count) -> Self {
        Self { groups, ..self }
    }
}

#[test]
#[should_panic(expected = r#"reads ["scratch_word"]"#)]
fn a_forgotten_parameter_fails_the_tests() {
    let clear = super::utility::Utility::Clear.shader(&crate::config::platform::Platform::typical()).unwrap();
    Dispatch::new(&clear, 1u32).set("words", 1u32).set("rounds", 1u32).check_fields();
}
