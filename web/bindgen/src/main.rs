//! Turns a wasm file into a JavaScript module with its type declarations.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [wasm, directory] = &arguments[..] else { return Err("usage: bindgen FILE.wasm DIRECTORY".into()) };
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    Ok(bindgen.input_path(wasm).web(true)?.typescript(true).omit_default_module_path(false).generate(directory)?)
}
