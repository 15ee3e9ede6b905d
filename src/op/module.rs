//! Names a module of `shaders/`, and sets its overrides.

/// The values of `override`s. `a.NAME` sets only that of the module imported as `a`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Overrides(Vec<(String, String)>);

/// What can be written as a WGSL constant.
pub(crate) trait Constant {
    fn wgsl(self) -> String;
}

impl Constant for u32 {
    fn wgsl(self) -> String {
        format!("{self}u")
    }
}

impl Constant for bool {
    fn wgsl(self) -> String {
        self.to_string()
    }
}

/// An expression, in the scope of the module that declares the override.
impl Constant for String {
    fn wgsl(self) -> String {
        self
    }
}

impl Overrides {
    #[must_use]
    pub fn with(mut self, name: &str, value: impl Constant) -> Self {
        self.0.push((name.into(), value.wgsl()));
        self
    }

    /// The latest value that was set.
    pub fn get(&self, instance: &str, name: &str) -> Option<&str> {
        let is_meant = |set: &str| set == name || set.split_once('.') == Some((instance, name));
        self.0.iter().rfind(|(set, _)| is_meant(set)).map(|(_, value)| value.as_str())
    }
}

/// An operator or function of the library's own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BuiltIn {
    /// Of a module that is one operator, of a function, or of the stem of an operator's functions: `op::order::place`
    /// stands for `place_lift`, `place_combine` and so on.
    pub path: &'static str,
    pub overrides: Overrides,
    /// Whether it lifts or combines by float arithmetic that a compiler may do in more than one way.
    pub is_approximate: bool,
}
