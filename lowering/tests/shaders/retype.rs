//! Removing the double type. These shaders only move doubles about, so a device that has doubles says
//! what each must give, and every device must give the same bytes without them.

use spirv::{Capability, Op};
use subnormal_conformance::oracle::cases::Rng;
use subnormal_lowering::{Error, Options, Target, Treatment, lower, split_constant_ids};
use subnormal_testkit::{
    assemble, compile_with, disassemble, flushing_devices, optimize, validate,
};
use subnormal_vulkan::Shader;

use crate::support::{GOOD_TARGET, has_recent_tools, instructions, lowered};

/// The size of each buffer.
const WORDS: usize = 2048;

/// Every kind of member, and the neighbours that leave no slack: a double in a `dvec3`'s padding,
/// and a float before a double.
const MEMBERS: &str = "
    float before; double scalar; dvec2 two; dvec3 three; double packed; dvec4 four;
    dvec3 again; uint word; double scalars[3]; dvec3 threes[2]; dvec2 twos[2][2];
    dmat3 columns; layout(row_major) dmat3x2 rows; layout(row_major) dmat2x3 tall[2];
    dmat2x3 beside[2]; dmat4x2 wide; layout(row_major) dmat2 squares[2]; Body bodies[2];";

/// Reads all of `i`, whole and by constant and computed indices. `one` and `two` are not constants.
const READS: &str = "
    put(i.before); put(i.scalar); put(i.two); put(i.three); put(i.packed); put(i.four); put(i.again);
    put(i.two.y); put(i.three.z); put(i.four.zyx); put(i.two[one]); put(i.three[two]); put(i.four[two + one]);
    put(i.scalars[two]); put(i.threes[one]); put(i.threes[one][one]); put(i.twos[one][0]);
    put(i.columns[two]); put(i.columns[one][two]); put(i.rows[two]); put(i.rows[one][one]);
    put(i.tall[one][one]); put(i.tall[0][one][two]); put(i.beside[one][0]); put(i.wide[3]);
    dmat3x2 rows = i.rows; for (int c = 0; c < 3; c++) put(rows[c]);
    dmat2x3 tall[2] = i.tall; put(tall[one][one]); put(tall[0][0]);
    dmat2 squares[2] = i.squares; put(squares[one][0]); put(i.squares[0][one]);
    Body body = i.bodies[one]; put(body.place); put(body.mass); put(body.spin[one]);
    put(i.bodies[0].place[one]); result[at++] = i.word;";

fn source(declarations: &str, body: &str) -> String {
    format!(
        "#version 460
        #extension GL_EXT_scalar_block_layout : require
        #extension GL_EXT_buffer_reference2 : require
        #extension GL_EXT_buffer_reference_uvec2 : require
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        #extension GL_KHR_shader_subgroup_shuffle : require
        #extension GL_KHR_shader_subgroup_ballot : require
        struct Body {{ dvec3 place; double mass; dmat2 spin; }};
        layout(binding = 2) buffer Results {{ uint zero; uint result[]; }};
        uint at = 0;
        void put(float x) {{ result[at++] = floatBitsToUint(x); }}
        void put(uvec2 x) {{ result[at++] = x.x; result[at++] = x.y; }}
        void put(double x) {{ put(unpackDouble2x32(x)); }}
        void put(dvec2 x) {{ put(x.x); put(x.y); }}
        void put(dvec3 x) {{ put(x.xy); put(x.z); }}
        void put(dvec4 x) {{ put(x.xyz); put(x.w); }}
        {declarations}
        void main() {{ uint one = zero + 1; int two = int(zero) + 2; {body} }}"
    )
}

fn has_capability(module: &[u32], wanted: Capability) -> bool {
    instructions(module).any(|(_, op, words)| op == Op::Capability && words[1] == wanted as u32)
}

#[track_caller]
fn retyped(module: &[u32], options: &Options) -> Vec<u32> {
    let module = lowered(module, options);
    let is_double = |(_, op, words): (usize, Op, &[u32])| op == Op::TypeFloat && words[2] == 64;
    assert!(!has_capability(&module, Capability::Float64) && !instructions(&module).any(is_double));
    module
}

/// The second and third buffers after one invocation. The first two start as random normal numbers.
fn results(device: &subnormal_vulkan::Device, shader: Shader) -> Vec<u32> {
    let mut rng = Rng::new(64);
    let mut random = || Vec::from_iter((0..WORDS).map(|_| 0x4000_0000 | rng.bits(29) as u32));
    let mut job = device.prepare(shader, &[&random(), &random(), &[0; WORDS]]).unwrap();
    // The last buffer ends with the address of the second.
    let address = job.address(1).unwrap_or_default();
    job.write(2)[WORDS - 2..].copy_from_slice(&[address as u32, (address >> 32) as u32]);
    job.dispatch(1).unwrap();
    [job.read(1), &job.read(2)[..WORDS - 2]].concat()
}

/// Compares a module with its retyped self, raw and optimised. `adapt` makes either one runnable.
#[track_caller]
fn assert_same_as(module: &[u32], adapt: impl Fn(&[u32]) -> Vec<u32>) {
    let native = flushing_devices().iter().find(|device| device.info().features.float64).unwrap();
    for input in [module.to_vec(), optimize(module)] {
        let expected = results(native, (&adapt(&input)).into());
        assert!(expected[WORDS + 1] != 0, "the shader gives nothing");
        let output = adapt(&retyped(&input, &Options::default()));
        let needs_longs = has_capability(&output, Capability::Int64);
        let devices = flushing_devices().iter();
        for device in devices.filter(|device| !needs_longs || device.info().features.int64) {
            let got = results(device, (&output).into());
            let wrong = got.iter().zip(&expected).position(|(got, expected)| got != expected);
            let words = wrong.map(|at| (at, got[at], expected[at]));
            assert_eq!(words, None, "on {:?}", device.driver);
        }
    }
}

#[track_caller]
fn assert_same(declarations: &str, body: &str) {
    assert_same_as(&compile_with("comp", &source(declarations, body), &[]), <[u32]>::to_vec);
}

/// A module with some of its assembly text replaced, and the lines that have a `dropped` word gone.
fn edited(module: &[u32], edits: &[(&str, &str)], dropped: &[&str]) -> Vec<u32> {
    let text = edits.iter().fold(disassemble(module), |text, (old, new)| text.replace(old, new));
    let kept = text.lines().filter(|line| !dropped.iter().any(|word| line.contains(word)));
    assemble(&kept.collect::<Vec<_>>().join("\n"), "vulkan1.1")
}

#[test]
fn storage_buffers_are_read_where_they_were() {
    for layout in ["std430", "std140"] {
        assert_same(&format!("layout({layout}, binding = 0) buffer I {{ {MEMBERS} }} i;"), READS);
    }
}

#[test]
fn uniform_blocks_are_read_where_they_were() {
    let declarations = format!("layout(binding = 0) uniform I {{ {MEMBERS} }} i;");
    // The runner binds only storage buffers, which this is the older way to declare.
    let as_storage = |module: &[u32]| {
        edited(module, &[("OpDecorate %I Block", "OpDecorate %I BufferBlock")], &[])
    };
    assert_same_as(&compile_with("comp", &source(&declarations, READS), &[]), as_storage);
}

const WRITES: &str = "
    o.scalar = i.packed; o.two = i.four.wx; o.three = i.again; o.four[two] = i.scalar; o.four.x = i.two.y;
    o.again.zx = i.two; o.scalars = i.scalars; o.threes[one] = i.three; o.twos = i.twos;
    o.columns = transpose(i.columns); o.rows[one] = i.two; o.rows[two][one] = i.scalar;
    o.tall[one] = i.beside[0]; o.tall[0] = i.tall[one]; o.beside[one] = transpose(i.rows); o.wide[two].y = i.packed;
    o.squares = i.squares; o.squares[one] = i.bodies[one].spin; o.bodies[one] = i.bodies[0]; o.bodies[0].spin[one] = dvec2(1.5lf, -0.1lf); put(i.scalar);";

#[test]
fn a_store_changes_only_its_own_bytes() {
    let declarations = format!(
        "layout(std140, binding = 0) buffer I {{ {MEMBERS} }} i;
        layout(std430, binding = 1) buffer O {{ {MEMBERS} }} o;"
    );
    assert_same(&declarations, WRITES);
}

#[test]
fn varyings_hold_what_is_written_to_them() {
    let declarations = format!(
        "layout(binding = 0) buffer I {{ {MEMBERS} }} i;
        layout(location = 0) out dvec3 three; layout(location = 17, component = 2) out double packed;
        layout(location = 2) out dvec2 pair; layout(location = 3) out dvec4 fours[2];
        layout(location = 7) out Body body;
        layout(location = 12) out Block {{ dmat2x3 columns; float after; }} block;"
    );
    let body = "three = i.three; three[one] = i.scalar; packed = i.packed; pair.y = i.two.x; pair[zero] = i.two.y;
        fours[0] = i.four; fours[one] = dvec4(i.three, 2.5lf); fours[one][two] = i.packed;
        body = i.bodies[one]; body.place.z = i.scalar; block.columns = i.beside[0]; block.after = i.before;
        put(three); put(packed); put(pair); put(fours[0]); put(fours[one]); put(fours[0][two]);
        put(body.place); put(body.mass); put(body.spin[one]); put(block.columns[one]); put(block.after);";
    // The validator checks that no two overlap. To run, it becomes a compute shader with private variables.
    let as_compute = |module: &[u32]| {
        let text = disassemble(module);
        let entry = text.lines().find(|line| line.contains("OpEntryPoint")).unwrap();
        let compute =
            "OpEntryPoint GLCompute %main \"main\"\nOpExecutionMode %main LocalSize 1 1 1";
        let dropped = [" Location ", " Component ", "%Block Block"];
        edited(module, &[(entry, compute), (" Output", " Private")], &dropped)
    };
    assert_same_as(&compile_with("vert", &source(&declarations, body), &[]), as_compute);

    let fragment = "#version 450
        layout(location = 0) flat in dvec3 three; layout(location = 4, component = 2) flat in double packed;
        layout(location = 2) flat in dmat2 spin; layout(location = 5) flat in int index;
        layout(location = 0) out uvec4 colour;
        void main() { colour = uvec4(unpackDouble2x32(three[index]), unpackDouble2x32(index > 0 ? packed : spin[1].y)); }";
    retyped(&compile_with("frag", fragment, &[]), &Options::default());
    let crowded = compile_with("frag", &fragment.replace("4, component", "1, component"), &[]);
    assert!(
        lower(&crowded, &Options::default()).unwrap_err().to_string().contains("second location")
    );
}

#[test]
fn values_pass_through_functions_branches_and_shared_memory() {
    let declarations = format!(
        "layout(binding = 0) buffer I {{ {MEMBERS} dvec3 rest[]; }} i;
        shared dvec3 common3[4]; shared Body commonBody;
        const dvec3 TABLE[2] = {{ dvec3(1e-310lf, -0.0lf, 3.0lf), dvec3(0.1lf) }};
        const Body REST = Body(dvec3(7.0lf), 1e300lf, dmat2(0.0lf));
        dmat2 global = dmat2(1.0lf, 2.0lf, 3.0lf, 4.0lf);
        double same(double x) {{ return x; }}
        uvec2 alike(uvec2 x) {{ return x.yx; }}
        void swap(inout dvec2 a, out Body b) {{ a = a.yx; b = REST; b.mass = a.x; }}"
    );
    let body = "dvec2 v = i.two; Body b;
        for (int t = 0; t <= two; t++) { swap(v, b); if (t == 1) v.x = same(i.scalar); }
        put(v); put(b.mass); put(b.place); put(alike(uvec2(one, 5))); put(TABLE[one]); put(TABLE[zero]);
        common3[two] = i.three; commonBody = b; commonBody.spin = global; barrier();
        put(common3[two][one]); put(commonBody.spin[one]);
        put(mix(i.three, i.again, bvec3(one == 1, one == 0, true))); put(one == 1 ? i.two : v);
        put(dvec4(v, i.scalar, i.packed)[two]); put(packDouble2x32(uvec2(one, 0x40000000)));
        put(subgroupBroadcastFirst(i.three)); put(subgroupShuffle(i.scalar, zero));
        put(i.rest[two]); result[at++] = i.rest.length();";
    assert_same(&declarations, body);
}

#[test]
fn bit_casts_deal_out_the_other_types_components() {
    let declarations = format!("layout(binding = 0) buffer I {{ {MEMBERS} }} i;");
    let body = "u64vec3 bits = doubleBitsToUint64(i.three); put(uint64BitsToDouble(bits.zx));
        put(int64BitsToDouble(doubleBitsToInt64(i.scalar) + 1));";
    assert_same(&declarations, body);

    // No shading language has the cast between `dvec2` and `uvec4`, so a call stands in for it.
    let declarations = format!(
        "{declarations} uvec4 cast4(dvec2 x) {{ return uvec4(0); }} dvec2 cast2(uvec4 x) {{ return dvec2(0); }}"
    );
    let module =
        compile_with("comp", &source(&declarations, "put(cast2(cast4(i.two).yxwz));"), &[]);
    let text = disassemble(&module);
    let recast = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [id, _, "OpFunctionCall", to, name, pointer] if name.starts_with("%cast") => {
            let from = if to == "%v4uint" { "%v2double" } else { "%v4uint" };
            format!("{id}_in = OpLoad {from} {pointer}\n{id} = OpBitcast {to} {id}_in\n")
        }
        _ => format!("{line}\n"),
    };
    let module = assemble(&text.lines().map(recast).collect::<String>(), "vulkan1.1");
    assert_same_as(&module, <[u32]>::to_vec);
}

#[test]
fn buffer_references_reach_the_same_bytes() {
    let declarations = format!(
        "layout(std140, binding = 0) buffer I {{ {MEMBERS} }} i;
        layout(buffer_reference, buffer_reference_align = 32) buffer O {{ {MEMBERS} }};
        layout(buffer_reference, buffer_reference_align = 32) buffer Point {{ dvec3 place; double mass; }};"
    );
    let body = format!(
        "uvec2 address = uvec2(result[{WORDS} - 3], result[{WORDS} - 2]); O o = O(address); {WRITES}
        put(o.rows[one]); put(o.tall[one][0][two]); put(Point(address).place[one]); put(Point(address).mass);"
    );
    let module =
        compile_with("comp", &source(&declarations, &body), &["--target-env", "vulkan1.2"]);
    assert_same_as(&module, <[u32]>::to_vec);
}

/// A module with doubles in a uniform block, behind buffer references and in push constants.
pub fn in_every_kind_of_buffer(arguments: &[&str]) -> Vec<u32> {
    let declarations = format!(
        "layout(binding = 0) uniform I {{ {MEMBERS} }} i;
        layout(buffer_reference) buffer Node;
        layout(buffer_reference, buffer_reference_align = 32) buffer Node {{ {MEMBERS} Node next; }};
        layout(push_constant) uniform Pushed {{ Node first; dvec3 start; double end; }};"
    );
    let body =
        format!("Node o = first.next; {READS} {WRITES} put(o.rows[one]); put(start); put(end);");
    compile_with("comp", &source(&declarations, &body), arguments)
}

#[test]
fn newer_modules_and_debug_information_stay_valid() {
    let mut arguments =
        vec![vec!["--target-env", "vulkan1.2"], vec!["--target-env", "vulkan1.3", "-g"]];
    if has_recent_tools("debug information on doubles") {
        arguments.push(vec!["--target-env", "vulkan1.2", "-gVS"]);
    }
    for arguments in arguments {
        retyped(&in_every_kind_of_buffer(&arguments), &Options::default());
    }
}

#[test]
fn whole_structs_are_copied_between_layouts() {
    // From SPIR-V 1.4 on, each of these copies is one `OpCopyLogical`.
    let declarations = format!(
        "struct All {{ {} }};
        layout(std140, row_major, binding = 0) buffer I {{ All i; }};
        layout(std430, binding = 1) buffer O {{ All o; }};",
        MEMBERS.replace("layout(row_major)", "")
    );
    let source =
        source(&declarations, "All all = i; all.scalar = i.packed; o = all; put(all.three);");
    assert_same_as(&compile_with("comp", &source, &["--target-env", "vulkan1.2"]), <[u32]>::to_vec);
}

#[test]
fn a_specialization_constant_keeps_its_id_or_is_split() {
    let declarations = "layout(constant_id = 3) const double CHOSEN = 0.1lf;";
    let module = compile_with("comp", &source(declarations, "put(dvec2(CHOSEN, 1.0lf));"), &[]);
    let words = |value: f64| [value.to_bits() as u32, (value.to_bits() >> 32) as u32];

    let whole = disassemble(&retyped(&module, &Options::default()));
    let constant = whole.lines().find(|line| line.ends_with("SpecId 3")).unwrap();
    let id = constant.split_whitespace().nth(1).unwrap();
    assert!(
        whole.contains(&format!("{id} = OpSpecConstant %ulong {}", 0.1f64.to_bits())),
        "{whole}"
    );
    assert_same_as(&module, <[u32]>::to_vec);

    let split = retyped(&module, &Options { split_constants: true, ..Options::default() });
    assert!(!has_capability(&split, Capability::Int64));
    let set: Vec<_> = split_constant_ids(3).unwrap().into_iter().zip(words(-2e-310)).collect();
    for device in flushing_devices() {
        for (constants, value) in [(&[][..], 0.1), (&set[..], -2e-310)] {
            let got = results(device, Shader { constants, ..(&split).into() });
            assert_eq!(got[WORDS + 1..][..4], [words(value), words(1.0)].concat());
        }
    }
}

#[test]
fn the_type_stays_for_a_target_that_has_it() {
    let module = compile_with("comp", &source("", "put(0.5lf);"), &[]);
    let with =
        |float64| Options { target: Some(Target { float64, ..GOOD_TARGET }), ..Options::default() };
    assert!(has_capability(&lowered(&module, &with(true)), Capability::Float64));
    retyped(&module, &with(false));
}

#[test]
fn a_vertex_attribute_is_refused_by_name() {
    let source = "#version 450
        layout(location = 0) in dvec2 place; layout(location = 0) out uvec2 bits;
        void main() { bits = unpackDouble2x32(place.y); }";
    let module = compile_with("vert", source, &[]);
    let error = lower(&module, &Options::default()).unwrap_err();
    assert!(matches!(&error, Error::Unsupported { name, .. } if name == "OpVariable"));
    assert!(error.to_string().contains("vertex attribute"), "{error}");

    let allowed = lower(&module, &Options { allow_native: true, ..Options::default() }).unwrap();
    assert_eq!(validate(&allowed.words), Ok(()));
    assert!(has_capability(&allowed.words, Capability::Float64));
    assert_eq!(allowed.report.count(Treatment::Native), 1);
}
