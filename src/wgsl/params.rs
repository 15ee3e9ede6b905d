//! Where each field of the structs in `shaders/params.wgsl` lies.

use super::modules::{Body, Module};
use std::collections::HashMap;
use std::sync::LazyLock;

/// No such index, or no such place in the scratch buffer.
pub(crate) const NONE: u32 = u32::MAX;

/// The words that a struct within a uniform is aligned to.
const STRUCT_ALIGNMENT: usize = 4;

/// The parameters of one family of kernels.
#[derive(Debug, Default)]
pub(crate) struct Family {
    /// Its words before any is set.
    pub defaults: Vec<u32>,
    words: HashMap<String, usize>,
    /// The fields that have no default, and so must be set for a shader that reads them.
    required: Vec<String>,
}

impl Family {
    pub(super) fn named(name: &str) -> Option<&'static Self> {
        static ALL: LazyLock<HashMap<&str, Family>> = LazyLock::new(|| {
            let names = Module::named("params").into_iter().flat_map(|module| &module.items).map(|item| item.name);
            names.filter(|name| name.ends_with("Params")).map(|name| (name, Family::default().with(name, ""))).collect()
        });
        ALL.get(name)
    }

    /// The word of a field such as `input.start_a`.
    pub fn word(&self, field: &str) -> Option<usize> {
        self.words.get(field).copied()
    }

    /// The fields with no default that the complete shader `text` reads.
    pub(super) fn required_by(&self, text: &str) -> Vec<&str> {
        let field = |rest: &'_ str| rest.find(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
        let read: Vec<&str> =
            text.split("wr_params_params.").skip(1).map(|rest| &rest[..field(rest).unwrap_or(0)]).collect();
        self.required.iter().map(String::as_str).filter(|field| read.contains(field)).collect()
    }

    /// Appends a field of the type `ty`.
    fn with(mut self, ty: &str, field: &str) -> Self {
        let declared = Module::named("params").and_then(|module| module.items.iter().find(|item| item.name == ty));
        let Some(Body::Declaration(code)) =
            declared.filter(|_| !matches!(ty, "Optional" | "OrZero")).map(|item| &item.body)
        else {
            self.words.insert(field.into(), self.defaults.len());
            self.defaults.push(if ty == "Optional" { NONE } else { 0 });
            self.required.extend((ty == "u32").then(|| field.into()));
            return self;
        };
        self.defaults.resize(self.defaults.len().next_multiple_of(STRUCT_ALIGNMENT), 0);
        let members = code.windows(3).filter(|member| member[1].text == ":");
        members.fold(self, |family, member| {
            family.with(member[2].text, format!("{field}.{}", member[0].text).trim_start_matches('.'))
        })
    }
}
