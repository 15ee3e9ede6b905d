//! The state of one compilation. `expressions` and `statements` have its methods.

use super::emitter::Emitter;
use crate::program::Address;
use naga::valid::ModuleInfo;
use naga::{GlobalVariable, Handle, Module};
use std::collections::HashMap;

pub struct Compiler<'a> {
    pub module: &'a Module,
    pub info: &'a ModuleInfo,
    pub overrides: &'a [(&'a str, f64)],
    pub globals: HashMap<Handle<GlobalVariable>, Address>,
    pub code: Emitter<'a>,
}
