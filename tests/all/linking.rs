//! Linking never changes what a user's WGSL means.

use crate::support::{Random, Setup, gpu};
use crate::workgroup::run;
use wgpu_reduce::op::{Map, Max, Sum, Variance, Wgsl, Wide};
use wgpu_reduce::{Error, Profile};

fn mapped(source: impl Into<String>, values: &[u32]) -> Result<u32, Error> {
    Setup::tiny(Profile::Software).gpu().reduce(Map::<u32, _>::new(Wgsl::new("mine", source.into()), Sum), values)
}

#[test]
fn a_local_captures_no_renamed_constant() {
    assert_eq!(
        mapped("const k = 2u; fn map(x: u32) -> u32 { let own_k = 100u; return x * k + own_k; }", &[1]),
        Ok(102)
    );
}

#[test]
fn a_comment_is_only_a_comment() {
    let source = "const N = 4u;
fn map(x: u32) -> u32 {
    var turns = 0u;
    for (var outer = 0u; outer < 3u; outer++) {
        for (var i = 0u; i < N; i++) { // unrolled
            if i == x { break; }
            turns++;
        }
    }
    return turns;
} // and no line break follows";
    assert_eq!(mapped(source, &[2]), Ok(6));
}

#[test]
fn a_binding_may_be_any_expression() {
    let adding = |binding: &str| {
        let declared = format!("@group(1) @binding({binding}) var<uniform> more: u32;");
        Wgsl::new("adding", declared + "fn map(x: u32) -> u32 { return 10u * x + more; }")
    };
    let (gpu, op) = (gpu(), Map::<u32, _>::new(adding("1 << 1"), Map::<u32, _>::new(adding("0"), Sum)));
    let [input, inner, outer, output] = [1u32, 3, 2, 0].map(|value| gpu.upload(&[value]).unwrap());
    let reduce = gpu.context().reduce::<u32, _>(op).compile_lazily().unwrap();
    gpu.run(&reduce.resource(0, &inner).resource(2, &outer).bind(&input, &output).unwrap()).unwrap();
    assert_eq!(gpu.read(&output), Ok(vec![123]));
}

#[test]
fn the_words_of_an_attribute_are_not_names() {
    let source = "const off = 1u; @diagnostic(off, derivative_uniformity) fn map(x: u32) -> u32 { return x + off; }";
    assert_eq!(mapped(source, &[1]), Ok(2));
}

/// Gives `values` and `results`, and an entry point that stores `expression` in the first of those.
fn application(declarations: &str, expression: &str) -> String {
    format!(
        "{declarations}
        @group(0) @binding(0) var<storage> values: array<u32>;
        @group(0) @binding(1) var<storage, read_write> results: array<array<u32, 4>>;
        @compute @workgroup_size(4)
        fn entry(@builtin(workgroup_id) place: vec3u, @builtin(local_invocation_index) index: u32) {{
            results[index][0] = {expression};
        }}"
    )
}

fn first_words(source: &str, values: [u32; 4]) -> Vec<u32> {
    run(gpu(), source, &values.map(f32::from_bits), 1).iter().map(|result| result[0]).collect()
}

#[test]
fn an_application_may_shadow_built_ins_and_gets_valid_wgsl_or_an_error() {
    let join = |source: &str| gpu().context().workgroup_wgsl::<u32, _>(Max, "peak", 4, source);
    let shadows = "fn min(x: u32) -> u32 { return x + 100u; } const select = 1000u; alias max = u32;";
    let source = application(shadows, "min(peak_all_reduce(values[index], index, 1u, 3u, place.z)) + max(select)");
    assert_eq!(first_words(&join(&source).unwrap(), [5, 9, 7, 20]), [1109; 4]);

    for (source, cause) in [
        ("\nfn f() -> u32 { return missing; }", "wgsl:2"),
        ("fn peak_reduce() {}", "peak_reduce"),
        ("@compute @workgroup_size(4) fn select() {}", "another name"),
    ] {
        let error = join(source).unwrap_err();
        assert!(matches!(&error, Error::Wgsl { message, .. } if message.contains(cause)), "{error}");
    }
}

/// The library's own, WGSL's built-ins, the words of attributes and address spaces, and what renaming might make.
const AWKWARD: &str = "combine identity lift call finish In Out Acc from_words to_words main params words value at x \
    inner_lift before_call own_map own_k k k_local own_k_local wr_op_own_k min max select bitcast vec2 vec3 f32 bool \
    linear flat position off size align binding group location read storage function private uniform";

/// Each `$n` is a name: the first five of module scope, and the others local or members.
const TEMPLATE: &str = "
    const $0 = 3u;
    alias $1 = u32;
    struct $2 { @location(0) @interpolate(linear) $5: vec2f, @builtin(position) $6_: vec4f, @location($0) @interpolate(flat) $7__: u32 }
    var<private> $3: $1 = 11u;
    @diagnostic(off, derivative_uniformity)
    fn $4($8: ptr<function, u32>, $9: $1) -> u32 { *$8 += $0; $3 += 1u; return $9 * 7u + $3; }
    fn map($5: u32) -> u32 {
        var $6 = $5 + $0;
        var record: $2;
        record.$7__ = $4(&$6, $0);
        for (var $7 = $0; $7 < 5u; $7++) { let $8 = $7 * $6; record.$7__ += $8; }
        { let $0 = $0 * 2u; let $9 = $0 + $3; record.$7__ ^= $9; }
        return record.$7__ * 31u + $0 + $6;
    }";

#[test]
fn operators_with_awkward_names_behave_as_they_do_alone() {
    let (mut random, values) = (Random(90), [1, 20, 300, 4000]);
    let mut valid = 0;
    for case in 0..400 {
        let mut pool: Vec<&str> = AWKWARD.split_whitespace().collect();
        let mut names: Vec<&str> = (0..5).map(|_| pool.swap_remove(random.below(pool.len()))).collect();
        // Locals often shadow those.
        pool.extend(names.repeat(2));
        names.extend((0..5).map(|_| pool[random.below(pool.len())]));
        let fill = |source: String, (index, name): (usize, &&str)| source.replace(&format!("${index}"), name);
        let source = names.iter().enumerate().fold(TEMPLATE.to_owned(), fill);
        let alone = application(&source, "map(values[index])");
        let parsed = naga::front::wgsl::parse_str(&alone).ok();
        let mut validator = naga::valid::Validator::new(Default::default(), Default::default());
        let is_valid = parsed.is_some_and(|module| validator.validate(&module).is_ok());
        let op = Map::<u32, _>::new(Wgsl::new("mine", source.clone()).loop_steps(256), Sum);
        let joined = gpu().context().workgroup_wgsl::<u32, _>(op, "joined", 4, "");
        assert!(joined.is_ok() || !is_valid, "{joined:?} for {source}");
        valid += usize::from(is_valid);
        // Only some are run, since that takes far longer.
        if is_valid && case % 25 == 0 {
            // A variable of module scope lasts for an invocation, so each element gets its own.
            let got: Vec<u32> = values.iter().map(|&value| mapped(source.clone(), &[value]).unwrap()).collect();
            assert_eq!(got, first_words(&alone, values), "{source}");
        }
    }
    assert!(valid >= 100, "only {valid} sources were valid");
}

#[test]
fn the_widest_accumulator_works_and_a_wider_one_is_refused() {
    let rows: Vec<[u8; 160]> = (0..70u8).map(|row| std::array::from_fn(|lane| row + lane as u8)).collect();
    let expected: [u64; 160] = std::array::from_fn(|lane| rows.iter().map(|row| u64::from(row[lane])).sum());
    assert_eq!(gpu().reduce(Wide(Sum), &rows), Ok(expected));
    let context = gpu().context();
    for error in [
        context.reduce::<[f32; 321], _>(Sum).compile().unwrap_err(),
        context.reduce::<[f32; 100_000], _>(Sum).compile().unwrap_err(),
        context.reduce::<[f32; 100], _>(Variance::new(0)).compile().unwrap_err(),
    ] {
        assert!(error.to_string().contains("within 1280"), "{error}");
    }
}

/// One word wider than a software adapter moves without a loop. The scan's partials take the same way.
#[test]
fn the_words_of_a_wide_value_keep_their_places() {
    let mut random = Random(33);
    let rows: Vec<[u32; 33]> = (0..700).map(|_| std::array::from_fn(|_| random.below(1 << 20) as u32)).collect();
    let running = rows.iter().scan([0; 33], |sums, row| {
        *sums = std::array::from_fn(|lane| sums[lane] + row[lane]);
        Some(*sums)
    });
    assert_eq!(Setup::tiny(Profile::Software).gpu().scan(Sum, &rows), Ok(running.collect()));
}
