//! Writes the function behind `shaders/clearing.wgsl`.
//!
//! No kernel reads workgroup memory that it has not written. But Metal's compiler has moved loads across barriers where
//! that memory was not zeroed, and wgpu's own zeroing is done by one invocation while all the others wait.

pub(super) const PREFIX: &str = "wr_clearing_";

/// For the workgroup variables of `text`, which are atomic words or arrays.
pub(super) fn function(text: &str, workgroup: u32) -> String {
    let declarations =
        text.lines().filter_map(|line| line.split_once("var<workgroup> ")?.1.split_once(';')?.0.split_once(": "));
    let clear = |(name, ty): (&str, &str)| {
        let Some((element, len)) = ty.strip_prefix("array<").and_then(|rest| rest.strip_suffix('>')?.split_once(", "))
        else {
            return format!("    if rank == 0u {{ atomicStore(&{name}, 0u); }}\n");
        };
        let store = match element {
            "atomic<u32>" => format!("atomicStore(&{name}[i], 0u);"),
            _ => format!("{name}[i] = {element}();"),
        };
        format!("    for (var i = rank; i < u32({len}); i += {workgroup}u) {{ {store} }}\n")
    };
    let body: String = declarations.map(clear).collect();
    let barrier = if body.is_empty() { "" } else { "    workgroupBarrier();\n" };
    format!("\n// ---- clearing.wgsl\nfn {PREFIX}clear(rank: u32) {{\n{body}{barrier}}}\n")
}
