//! Users' own operators, over their own types.

use crate::probes::{mix, tree};
use crate::support::{Random, Setup, assert_same, gpu, write};
use bytemuck::{Pod, Zeroable};
use wgpu_reduce::blocking::Gpu;
use wgpu_reduce::op::{Custom, Filter, Map, Sum, Wgsl};
use wgpu_reduce::{Axis, Element, Error, Profile};

/// The twin of `probes::mix`.
pub const MIX: &str = "
    fn mixed(a: u32, b: u32) -> u32 {
        let product = a * 0x9e3779b1u + (b ^ (b >> 15u)) * 0x85ebca6bu + 1u;
        return product ^ (product >> 13u);
    }";

pub fn both_profiles() -> impl Iterator<Item = Gpu> {
    [Profile::Hardware, Profile::Software].into_iter().map(|profile| Setup::full(profile).gpu())
}

/// For wide accumulators, whose full-size software kernels take lavapipe many seconds to compile.
fn roomy_and_tiny() -> [Gpu; 2] {
    [Setup::full(Profile::Hardware).gpu(), Setup::full(Profile::Software).with(|s| s.tiny_tiles = true).gpu()]
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Matrix {
    columns: [[f32; 4]; 4],
}

impl Element for Matrix {}

#[test]
fn matrices_multiply_in_order() {
    let source = "
        fn identity() -> mat4x4<f32> { return mat4x4(1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1., 0., 0., 0., 0., 1.); }
        fn combine(a: mat4x4<f32>, b: mat4x4<f32>) -> mat4x4<f32> { return a * b; }";
    let product = Custom::<Matrix>::new(Wgsl::new("matrix-product", source));
    // Signed permutations do not commute, and their products are exact.
    let mut random = Random(1);
    let mut permutation = |_| {
        let mut rows = vec![0, 1, 2, 3];
        let mut columns = [[0.0; 4]; 4];
        for column in &mut columns {
            column[rows.remove(random.below(rows.len()))] = [1.0, -1.0][random.below(2)];
        }
        Matrix { columns }
    };
    let matrices: Vec<Matrix> = (0..5001).map(&mut permutation).collect();
    let mut prefixes = vec![matrices[0]];
    for right in &matrices[1..] {
        let left = prefixes[prefixes.len() - 1].columns;
        let column = |column: [f32; 4]| [0, 1, 2, 3].map(|row| (0..4).map(|k| left[k][row] * column[k]).sum());
        prefixes.push(Matrix { columns: right.columns.map(column) });
    }
    for gpu in roomy_and_tiny() {
        assert_eq!(gpu.reduce(&product, &matrices).unwrap(), prefixes[5000], "{:?}", gpu.context());
    }
    let scanned = Setup::full(Profile::Hardware).gpu().scan(&product, &matrices).unwrap();
    assert_same(&scanned, &prefixes, "the scan");
}

#[test]
fn an_accumulator_of_256_bytes_keeps_its_order() {
    // For each of 64 keys, the last element that had it. Drivers compile constant indices far sooner than a loop's.
    let each = |entry: fn(u32) -> String| (0..16).map(entry).collect::<Vec<_>>().join(", ");
    let source = format!(
        "alias Table = array<vec4<u32>, 16>;
        fn identity() -> Table {{ return Table(); }}
        fn entry(x: u32, first: u32) -> vec4<u32> {{ return x * vec4<u32>(vec4(x % 64u) == first + vec4(0u, 1, 2, 3)); }}
        fn lift(x: u32) -> Table {{ return Table({}); }}
        fn combine(a: Table, b: Table) -> Table {{ return Table({}); }}",
        each(|i| format!("entry(x, {}u)", 4 * i)),
        each(|i| format!("select(b[{i}], a[{i}], b[{i}] == vec4(0u))")),
    );
    let latest = Custom::<[u32; 64]>::new(Wgsl::new("latest", source));
    // Each key gives out at another place, so that every stretch of the input shows in the result.
    let values: Vec<u32> =
        Random(2).words(3200).into_iter().zip(0..).map(|(x, i)| x << 6 | (i / 50 + x % (64 - i / 50))).collect();
    let mut expected = [0; 64];
    values.iter().for_each(|&x| expected[x as usize % 64] = x);
    for gpu in roomy_and_tiny() {
        assert_eq!(gpu.reduce(&latest, &values).unwrap(), expected, "{}", gpu.context().profile());
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Padded {
    tag: u32,
    gap: [u32; 3],
    place: [u32; 3],
    tail: u32,
}

impl Element for Padded {}

#[test]
fn padding_is_ignored_on_the_way_in_and_zero_on_the_way_out() {
    let source = "
        struct Padded { tag: u32, place: vec3<u32> }
        struct Acc { is_odd: bool, inner: Padded }
        fn identity() -> Acc { return Acc(); }
        fn lift(x: Padded) -> Acc { return Acc(x.tag % 2u == 1u, Padded(x.tag, x.place.zxy * 3u)); }
        fn combine(a: Acc, b: Acc) -> Acc {
            return Acc(a.is_odd != b.is_odd, Padded(mixed(a.inner.tag, b.inner.tag), a.inner.place + b.inner.place));
        }
        fn finish(acc: Acc) -> Padded { return Padded(acc.inner.tag ^ u32(acc.is_odd), acc.inner.place); }";
    let values: Vec<Padded> = bytemuck::pod_collect_to_vec(&Random(3).words(8 * 9001));
    let tags: Vec<u32> = values.iter().map(|x| x.tag).collect();
    let sum = |axis: usize| values.iter().fold(0u32, |sum, x| sum.wrapping_add(x.place[axis].wrapping_mul(3)));
    let tag = tree(&tags, mix).unwrap() ^ tags.iter().fold(0, |parity, tag| parity ^ tag & 1);
    for gpu in both_profiles() {
        let result = gpu.reduce(Custom::<Padded>::new(Wgsl::new("padded", [MIX, source].concat())), &values).unwrap();
        assert_eq!(result, Padded { tag, gap: [0; 3], place: [2, 0, 1].map(sum), tail: 0 });
    }
}

#[test]
fn resources_change_between_runs_and_parts_may_share_a_binding() {
    let above = "
        @group(1) @binding(0) var<uniform> threshold: u32;
        fn keep(x: u32) -> bool { return x > threshold; }";
    let weigh = "
        @group(1) @binding(0) var<uniform> threshold: u32;
        @group(1) @binding(5) var<storage, read> weights: array<u32>;
        fn map(x: u32) -> u32 { return (x - threshold) * weights[x % arrayLength(&weights)]; }";
    let excess = Filter::new(Wgsl::new("above", above), Map::<u32, _>::new(Wgsl::new("weigh", weigh), Sum));
    let mut random = Random(4);
    let values = random.words(20_001);
    for gpu in both_profiles() {
        let [threshold, weights, output] = [1, 7, 1].map(|len| gpu.allocate::<u32>(len).unwrap());
        let reduce = gpu.context().reduce::<u32, _>(&excess).compile_lazily().unwrap();
        let reduce = reduce.resource(0, &threshold).resource(5, &weights);
        let plan = reduce.bind(gpu.upload(&values).unwrap(), &output).unwrap();
        for least in [0, 1 << 31, u32::MAX, 4_000_000_000] {
            let table = random.words(7);
            write(&gpu, &threshold, &[least]);
            write(&gpu, &weights, &table);
            gpu.run(&plan).unwrap();
            let terms = values.iter().filter(|&&x| x > least).map(|x| (x - least).wrapping_mul(table[*x as usize % 7]));
            assert_eq!(gpu.read(&output).unwrap(), [terms.fold(0, u32::wrapping_add)], "above {least}");
        }
    }
}

#[test]
fn a_sponge_takes_at_most_64_elements_and_may_refuse_some() {
    // Four counters of 7 bits, which a 128th element would overflow. The last field counts refusals.
    let source = "
        fn identity() -> array<u32, 5> { return array<u32, 5>(); }
        fn lift(x: u32) -> array<u32, 5> { var counts = identity(); counts[min(x, 4u)] = 1u; return counts; }
        fn combine(a: array<u32, 5>, b: array<u32, 5>) -> array<u32, 5> {
            return array(a[0] + b[0], a[1] + b[1], a[2] + b[2], a[3] + b[3], a[4] + b[4]);
        }
        fn absorb(into: ptr<function, u32>, x: u32) -> bool {
            if x < 4u { *into += 1u << (7u * x); }
            return x < 4u;
        }
        fn drain(s: u32) -> array<u32, 5> { return array(s & 127u, (s >> 7u) & 127u, (s >> 14u) & 127u, s >> 21u, 0u); }";
    let histogram = Custom::<[u32; 5]>::new(Wgsl::new("histogram", source).commutative().exact());
    let mut values = vec![1; 20_000];
    values.extend(Random(5).words(20_003).into_iter().map(|x| x % 6));
    let expected = [0, 1, 2, 3, 4].map(|bin| values.iter().filter(|&&x| x.min(4) == bin).count() as u32);
    for gpu in both_profiles() {
        assert_eq!(gpu.reduce(&histogram, &values).unwrap(), expected, "{}", gpu.context().profile());
    }
}

#[test]
fn long_loops_in_an_operator_all_run() {
    // A run of 140 elements would pass the 65,535 iterations after which some drivers end all loops.
    let source = "
        fn stirred(x: u32) -> u32 {
            var state = x;
            for (var turn = 0u; turn < 240u + (x & 15u); turn++) { state = mixed(state, turn); }
            return state;
        }
        fn identity() -> u32 { return 0u; }
        fn lift(x: u32) -> u32 { return stirred(x); }
        fn combine(a: u32, b: u32) -> u32 { return stirred(mixed(a, b)); }";
    let stirred = |x: u32| (0..240 + (x & 15)).fold(x, mix);
    let values = Random(6).words(9001);
    let lifted: Vec<u32> = values.iter().copied().map(stirred).collect();
    let combine = |a, b| stirred(mix(a, b));
    let prefixes: Vec<u32> = crate::probes::fixed_order(&lifted, None, combine).into_iter().flatten().collect();
    let op = Custom::<u32>::new(Wgsl::new("stirred", [MIX, source].concat()));
    for gpu in both_profiles() {
        let profile = gpu.context().profile();
        assert_eq!(gpu.reduce(&op, &values).ok(), tree(&lifted, combine), "{profile}");
        assert_same(&gpu.scan(&op, &values).unwrap(), &prefixes, profile);
    }
}

#[test]
fn an_operator_may_use_any_name_and_sees_its_position() {
    let source = "
        alias In = u32;
        struct Acc { Acc: u32, main: u32 }
        alias Out = vec4<u32>;
        const Words = 5u;
        const own_identity = 3u;
        var<private> element: u32 = 9u;
        fn min(pack: u32, rank: u32) -> u32 { return mixed(pack, rank); }
        fn from_words(x: u32) -> u32 { return x * Words; }
        fn main(sponge: u32) -> u32 { let tile = sponge + own_identity; return tile + element; }
        /* fn combine() { /* nested */ } */
        fn identity() -> Acc { return Acc(); }
        fn lift(x: In, at: WrPosition) -> Acc { return Acc(main(from_words(x)) ^ at.index.x, at.index.y + at.segment); }
        fn combine(a: Acc, b: Acc) -> Acc { return Acc(min(a.Acc, b.Acc), a.main + b.main); }
        fn finish(acc: Acc, at: WrPosition) -> Out { return Out(acc.Acc, acc.main, at.segment, at.count.x); }";
    let op = Custom::<[u32; 4]>::new(Wgsl::new("names", [MIX, source].concat()));
    let values = Random(7).words(3 * 77);
    let expected = values.chunks(77).zip(0..).map(|(row, segment)| {
        let lifted: Vec<u32> = row.iter().zip(0..).map(|(x, i)| x.wrapping_mul(5).wrapping_add(12) ^ i).collect();
        [tree(&lifted, mix).unwrap(), 77 * segment, segment, 77]
    });
    let expected: Vec<_> = expected.collect();
    for gpu in both_profiles() {
        let results = gpu.reduce_axis(&op, &values, &Axis::new(&[3, 77], 1)).unwrap();
        assert_same(&results, &expected, gpu.context().profile());
    }
}

fn compile_error<T: Element, O: Element + Pod>(source: &'static str) -> Error {
    gpu().context().reduce::<T, _>(Custom::<O>::new(Wgsl::new("mine", source))).compile().unwrap_err()
}

#[test]
fn a_size_that_differs_from_rusts_is_an_error() {
    let source = "
        struct Point { weight: f32, place: vec3<f32> }
        fn identity() -> Point { return Point(); }
        fn combine(a: Point, b: Point) -> Point { return a; }";
    for (error, what) in [
        (compile_error::<[f32; 4], [f32; 8]>(source), "the input of `mine`"),
        (compile_error::<[f32; 8], [f32; 4]>(source), "the result of `mine`"),
    ] {
        assert!(matches!(error, Error::Layout { rust: 16, wgsl: 32, .. }), "{error}");
        assert!(error.to_string().starts_with(what), "{error}");
    }
}

#[test]
fn errors_point_at_the_users_own_line() {
    let unknown_name = "fn identity() -> u32 { return 0u; }\n\nfn combine(a: u32, b: u32) -> u32 { return a + c; }";
    let wrong_type = "diagnostic(off, derivative_uniformity);\nfn identity() -> u32 { return 0u; }\n\
                      fn combine(a: u32, b: u32) -> u32 { return a + 1f; }";
    let unclosed = "fn identity() -> u32 { return 0u; }\n\nfn combine(a: u32, b: u32) -> u32 { return a + b;";
    let in_a_part = Filter::new(Wgsl::new("mine", "\n\nfn keep(x: u32) -> bool { return x > y; }"), Sum);
    let mut errors = Vec::from([unknown_name, wrong_type, unclosed].map(compile_error::<u32, u32>));
    errors.push(gpu().context().reduce::<u32, _>(in_a_part).compile().unwrap_err());
    for error in errors {
        assert!(
            matches!(&error, Error::Wgsl { name, message, .. } if name == "mine" && message.contains(":3:")),
            "{error}"
        );
    }
}

#[test]
fn a_source_that_breaks_the_rules_is_told_which() {
    const VALID: &str = "fn identity() -> u32 { return 0u; } fn combine(a: u32, b: u32) -> u32 { return a + b; }";
    for (source, remedy) in [
        (String::new(), "fn identity() -> Acc"),
        (format!("{VALID} const AT = WrPosition(vec2(0u), vec2(0u), vec3(0u), 0u);"), "copy `at`"),
        (VALID.replace("combine", "join"), "fn combine(left: Acc, right: Acc)"),
        (format!("{VALID} fn lift(x: u32) -> i32 {{ return 1; }}"), "fn lift("),
        (format!("{VALID} fn lift() -> u32 {{ return 1u; }}"), "fn lift("),
        (format!("{VALID} fn finish(acc: u32) {{}}"), "fn finish("),
        (format!("{VALID} fn finish(acc: u32) -> bool {{ return true; }}"), "use a u32"),
        (format!("{VALID} fn absorb(into: ptr<function, u32>, x: u32) {{}}"), "`commutative()` and `exact()`"),
        (format!("{VALID} @group(0) @binding(0) var<uniform> u: u32;"), "in `@group(1)`"),
        (format!("{VALID} @group(1) @binding(0) var<storage, read_write> s: u32;"), "`var<storage, read>`"),
        (format!("{VALID} alias A = array<B, 2>; alias B = array<A, 2>;"), "cyclic"),
        (format!("{VALID} var<workgroup> w: u32;"), "declare `w` as"),
        (format!("{VALID} @compute @workgroup_size(1) fn main() {{}}"), "use plain functions"),
        (format!("{VALID} fn wr_pin(x: f32) -> f32 {{ return x; }}"), "wr_pin"),
    ] {
        let error =
            gpu().context().reduce::<u32, _>(Custom::<u32>::new(Wgsl::new("mine", source))).compile().unwrap_err();
        assert!(matches!(&error, Error::Wgsl { message, .. } if message.contains(remedy)), "{remedy}: {error}");
    }
}

#[test]
fn what_only_a_fragment_shader_may_do_is_blamed_on_its_line() {
    let map = |source: &'static str| Map::<f32, _>::new(Wgsl::new("slope", source), Sum);
    for (source, culprit) in [
        ("fn slope(x: f32) -> f32 {\n return dpdx(x); }\nfn map(x: f32) -> f32 { return slope(x); }", "dpdx"),
        ("fn map(x: f32) -> f32 {\n if x < 0.0 { discard; } return x; }", "discard"),
    ] {
        let error = gpu().reduce(map(source), &[1.0f32]).unwrap_err();
        let is_apt = |message: &str| message.contains("wgsl:2") && message.contains(culprit);
        assert!(matches!(&error, Error::Wgsl { message, .. } if is_apt(message)), "{error}");
    }
    let unreached = "fn shade(x: f32) -> f32 { return fwidth(x); } fn map(x: f32) -> f32 { return 2.0 * x; }";
    assert_eq!(gpu().reduce(map(unreached), &[1.0f32, 2.0]), Ok(6.0));
}

#[test]
fn a_function_with_the_wrong_signature_is_not_called_absent() {
    let source = "fn identity() -> u32 { return 0u; }\nfn combine(a: u32, b: f32) -> u32 { return a; }";
    let error = compile_error::<u32, u32>(source).to_string();
    assert!(error.contains("wgsl:2: `combine` has the wrong signature: it takes `(u32, f32)`"), "{error}");
    let keep = Wgsl::new("mine", "fn keep(x: u32) -> u32 { return x; }");
    let error = gpu().select(keep, &[1u32]).unwrap_err().to_string();
    assert!(error.contains("wrong signature") && error.contains("returns `u32`"), "{error}");
}

/// Drivers without a limit give the right answers, and the others an error. None may give another number.
#[test]
fn loops_that_are_cut_short_give_no_result() {
    #[track_caller]
    fn check<T: PartialEq + std::fmt::Debug>(got: wgpu_reduce::Result<T>, expected: T) {
        match got {
            Err(Error::Unsupported(why)) => assert!(why.contains("loop_steps"), "{why}"),
            got => assert_eq!(got, Ok(expected)),
        }
    }
    let counting = "fn turns(x: u32) -> u32 { var n = 0u; for (var i = 0u; i < x; i++) { n++; } return n; }";
    let map = Wgsl::new("long", format!("{counting} fn map(x: u32) -> u32 {{ return turns(x); }}"));
    let (gpu, op) = (gpu(), Map::<u32, _>::new(map.clone(), Sum));
    check(gpu.reduce(&op, &[5000u32; 1000]), 5_000_000);
    check(gpu.reduce(Map::<u32, _>::new(map.clone().loop_steps(0), Sum), &[70_000u32]), 70_000);
    check(gpu.scan(&op, &[70_000u32, 1]), vec![70_000, 70_001]);
    check(gpu.reduce_segments(&op, &[1u32, 70_000], &[0, 1, 2]), vec![1, 70_000]);
    let keep = Wgsl::new("long", format!("{counting} fn keep(x: u32) -> bool {{ return turns(x) == x; }}"));
    check(gpu.select(keep, &[70_000u32]), vec![70_000]);

    // The cut is in an early chunk of a stream, and not in a later run of a plan.
    let small = Setup::tiny(Profile::Software).gpu();
    let values = [vec![70_000u32], vec![1; 40_000]].concat();
    check(small.reduce(&op, &values), 110_000);
    let (input, output) = (gpu.upload(&[70_000u32]).unwrap(), gpu.allocate(1).unwrap());
    let op = Map::<u32, _>::new(map.loop_steps(10), Sum);
    let plan = gpu.context().reduce::<u32, _>(op).compile_lazily().unwrap().bind(&input, &output).unwrap();
    check(gpu.run(&plan).and_then(|()| gpu.read(&output)), vec![70_000]);
    write(gpu, &input, &[7]);
    assert_eq!(gpu.run(&plan).and_then(|()| gpu.read(&output)), Ok(vec![7]));
}
