//! The mock with the properties of real GPUs' drivers. Whatever modes a shader declares, the module
//! that reaches the driver is valid for the properties that it really has.

use std::collections::HashSet;

use ash::vk::{self, ShaderFloatControlsIndependence as Independence};
use spirv::ExecutionMode::{self, *};
use subnormal_lowering::{
    self as lowering, Accuracy, FloatControls, Flushes, Options, Target, lower,
};
use subnormal_testkit::validate;

use crate::mock::{self, Controls, Mock};
use crate::stack::{Stack, bytes, through};
use crate::validity::{DENORM, ROUNDING, Reading, Shader, WIDTHS, choices, properties};
use crate::{Asks, shader};

const FREE: Independence = Independence::ALL;
const ONLY_32: Independence = Independence::TYPE_32_ONLY;
const TIED: Independence = Independence::NONE;
const ALL: &[u32] = &WIDTHS;

/// The rules that a valid module breaks.
const VALID: [u32; 0] = [];

/// A name, the denorm and the rounding independence, and the widths that have preserve, flush, RTZ
/// and RTE. Those with RTE also have `SignedZeroInfNanPreserve`.
type Gpu = (&'static str, [Independence; 2], [&'static [u32]; 4]);

const RADV: Gpu = ("RADV", [ONLY_32, ONLY_32], [ALL, ALL, ALL, ALL]);
const ANV: Gpu = ("ANV", [FREE, TIED], [ALL, &[32, 64], ALL, ALL]);
const NVK: Gpu = ("NVK", [FREE, FREE], [ALL, &[32], &[32, 64], ALL]);
const PANVK: Gpu = ("PanVK", [ONLY_32, FREE], [ALL, &[32], &[16, 32], &[16, 32]]);

/// Those that have every mode for 32 bits.
const COMPLETE: [Gpu; 4] = [RADV, ANV, NVK, PANVK];

/// From each driver's source, or from published `vulkaninfo` output. RTE is known for 32 bits, and
/// is given to every other width that the GPU has, which only adds cases.
const GPUS: [Gpu; 11] = [
    RADV,
    ANV,
    NVK,
    ("NVIDIA", [FREE, FREE], [&[], &[], &[32, 64], ALL]),
    ("NVIDIA, with preserve for 16 bits", [FREE, FREE], [&[16], &[], &[32, 64], ALL]),
    ("Turnip", [FREE, FREE], [&[], &[16, 32], &[], &[16, 32]]),
    ("Turnip, for vkd3d", [FREE, FREE], [&[32], &[16, 32], &[], &[16, 32]]),
    ("Honeykrisp", [FREE, FREE], [&[16], &[32], &[], &[16, 32]]),
    PANVK,
    ("Mali", [FREE, FREE], [&[16, 32], &[16, 32], &[], &[16, 32]]),
    ("MoltenVK", [TIED, TIED], [&[], &[], &[], &[16, 32]]),
];

/// Drivers that Vulkan allows, in which ties and missing modes meet. Their own modes can be used
/// only under the lenient reading.
const IMAGINED: [Gpu; 3] = [
    ("tied, and only flushing", [TIED, TIED], [&[], ALL, &[], ALL]),
    ("tied, and only preserving", [TIED, TIED], [ALL, &[], ALL, ALL]),
    ("tied, with modes that 32 bits lack", [TIED, TIED], [&[16, 64], &[32], &[16, 64], &[32]]),
];

fn controls((_, [denorm, rounding], [preserve, flush, zero, nearest]): Gpu) -> Controls {
    let mut controls = Controls::default()
        .denorm_behavior_independence(denorm)
        .rounding_mode_independence(rounding);
    for (mode, widths) in [
        (DenormPreserve, preserve),
        (DenormFlushToZero, flush),
        (RoundingModeRTZ, zero),
        (RoundingModeRTE, nearest),
        (SignedZeroInfNanPreserve, nearest),
    ] {
        for (property, width) in properties(&mut controls, mode).into_iter().zip(WIDTHS) {
            *property = widths.contains(&width).into();
        }
    }
    controls
}

/// Shaders with these modes: with and without arithmetic, and with and without floats of the widths
/// that have no mode.
fn shaders(modes: Vec<(ExecutionMode, u32)>) -> [Shader; 4] {
    let needed = |&width: &u32| width == 32 || modes.iter().any(|&(_, other)| other == width);
    let few: Vec<u32> = WIDTHS.into_iter().filter(needed).collect();
    [(&few[..], true), (&few, false), (ALL, true), (ALL, false)].map(|(widths, adds)| Shader {
        widths: widths.to_vec(),
        modes: modes.clone(),
        adds,
    })
}

/// Every combination of denorm and rounding modes.
fn every_shader() -> impl Iterator<Item = Shader> {
    let with = |denorm: Vec<_>| {
        choices(ROUNDING).into_iter().map(move |rounding| [denorm.clone(), rounding].concat())
    };
    choices(DENORM).into_iter().flat_map(with).flat_map(shaders)
}

/// Every combination of denorm modes, and every one of rounding modes, beside signed zeros.
fn shaders_of_one_kind() -> impl Iterator<Item = Shader> {
    let signed = |modes: Vec<_>| [modes, vec![(SignedZeroInfNanPreserve, 32)]].concat();
    [DENORM, ROUNDING].into_iter().flat_map(choices).map(signed).flat_map(shaders)
}

fn reaching_driver(device: &ash::Device, shader: &Shader) -> Vec<u32> {
    bytemuck::pod_collect_to_vec(&through(device, &shader.write()))
}

/// Checks each shader that is valid for what the layer reports. Gives how many were changed.
fn check(gpu: Gpu, settings: &[(&str, &str)], shaders: impl Iterator<Item = Shader>) -> usize {
    let (real, stack) = (controls(gpu), Stack::above(controls(gpu), settings));
    let (told, device, mut changed) = (stack.properties(), stack.device(), 0);
    for given in shaders.filter(|shader| shader.violations(told, Reading::Lenient).is_empty()) {
        let words = reaching_driver(&device, &given);
        let got = Shader::read(&words);
        let context = || format!("{}, {settings:?}: {given:?} became {got:?}", gpu.0);
        let is_literal = GPUS.contains(&gpu) && given.violations(told, Reading::Literal).is_empty();
        let reading = if is_literal { Reading::Literal } else { Reading::Lenient };
        assert_eq!(got.violations(real, reading), VALID, "{}", context());
        for (pair, width) in [(DENORM, 16), (DENORM, 64), (ROUNDING, 16), (ROUNDING, 64)] {
            let [asked, left] = [&given, &got].map(|shader| shader.declared(pair, width));
            // Exact arithmetic may rely on more modes than were asked for.
            let may_gain = asked.is_empty() && settings == [("accuracy", "exact")];
            assert!(may_gain || asked == left, "{}", context());
        }
        let is_same = words == given.write();
        if settings.is_empty() {
            assert_eq!(
                is_same,
                given.violations(real, Reading::Lenient).is_empty(),
                "{}",
                context()
            );
            // A rounding mode that is gone has taken the native sum with it.
            let [asked, left] = [&given, &got].map(|shader| shader.declared(ROUNDING, 32));
            assert!(asked.is_empty() || asked == left || !got.adds, "{}", context());
        }
        changed += usize::from(!is_same);
    }
    changed
}

#[test]
fn the_rules_catch_each_kind_of_fault() {
    let broken = |gpu, modes: &[_], reading| {
        let shader = Shader { widths: ALL.to_vec(), modes: modes.to_vec(), adds: true };
        Shader::read(&shader.write()).violations(controls(gpu), reading)
    };
    let lenient = |gpu, modes: &[_]| broken(gpu, modes, Reading::Lenient);
    assert_eq!(lenient(ANV, &[(RoundingModeRTE, 32), (RoundingModeRTZ, 16)]), [6292]);
    assert_eq!(lenient(ANV, &[(DenormFlushToZero, 16)]), [6299]);
    assert_eq!(lenient(RADV, &[(DenormFlushToZero, 16), (DenormPreserve, 64)]), [6289]);
    assert_eq!(lenient(RADV, &[(DenormFlushToZero, 32), (DenormPreserve, 64)]), VALID);
    assert_eq!(lenient(ANV, &[(RoundingModeRTZ, 16)]), VALID);
    assert_eq!(broken(ANV, &[(RoundingModeRTZ, 16)], Reading::Literal), [6292]);
}

#[test]
fn every_driver_gets_valid_modules_and_only_what_it_lacks_is_changed() {
    for gpu in GPUS.into_iter().chain(IMAGINED) {
        let changed = check(gpu, &[], every_shader());
        assert_eq!(changed == 0, COMPLETE.contains(&gpu), "{}", gpu.0);
    }
}

#[test]
fn the_modes_that_are_added_for_16_and_64_bits_never_reach_a_driver() {
    for gpu in GPUS {
        let (real, mock) = (controls(gpu), Mock { floats: [true; 2], ..Mock::with(controls(gpu)) });
        let stack = Stack::new(mock, vk::API_VERSION_1_2, &[]);
        let (mut told, device) = (stack.properties::<Controls>(), stack.device());
        for mode in [DenormPreserve, DenormFlushToZero, RoundingModeRTZ] {
            assert_eq!(properties(&mut told, mode).map(|has| *has), [vk::TRUE; 3], "{}", gpu.0);
        }
        assert_eq!(stack.cache_uuid() == mock::UUID, gpu == RADV, "{}", gpu.0);
        for given in shaders_of_one_kind()
            .filter(|shader| shader.violations(told, Reading::Lenient).is_empty())
        {
            let words = reaching_driver(&device, &given);
            let got = Shader::read(&words);
            assert_eq!(
                got.violations(real, Reading::Lenient),
                VALID,
                "{}: {given:?} became {got:?}",
                gpu.0
            );
            let was_valid = given.violations(real, Reading::Lenient).is_empty();
            assert_eq!(words == given.write(), was_valid, "{}: {given:?} became {got:?}", gpu.0);
        }
    }
}

#[test]
fn every_driver_gets_valid_modules_when_a_mode_is_forced() {
    for gpu in GPUS.into_iter().chain(IMAGINED) {
        for setting in [
            ("denorm", "preserve"),
            ("denorm", "flush"),
            ("round", "nearest"),
            ("round", "zero"),
            ("accuracy", "exact"),
        ] {
            assert!(check(gpu, &[setting], shaders_of_one_kind()) > 0, "{}: {setting:?}", gpu.0);
        }
    }
}

#[test]
fn a_driver_with_every_mode_is_reported_as_it_is() {
    for gpu in COMPLETE {
        let stack = Stack::above(controls(gpu), &[]);
        let (told, real): (Controls, _) = (stack.properties(), controls(gpu));
        assert_eq!(format!("{told:?}"), format!("{real:?}"));
        assert_eq!(stack.extensions(), mock::EXTENSIONS.map(ToOwned::to_owned));
        assert_eq!(stack.cache_uuid(), mock::UUID);
        // Not even a module that is beyond the pass is kept from it.
        let mut words = shader(Asks::TooMuch);
        words[3] = u32::MAX;
        assert_eq!(through(&stack.device(), &words), bytes(&words));
    }
}

#[test]
fn rounding_modes_that_anv_cannot_mix_reach_it_as_one() {
    let [given, ..] = shaders(vec![(RoundingModeRTE, 32), (RoundingModeRTZ, 16)]);
    let words = reaching_driver(&Stack::above(controls(ANV), &[]).device(), &given);
    validate(&words).unwrap();
    let got = Shader::read(&words);
    assert_eq!((got.violations(controls(ANV), Reading::Literal), got.adds), (vec![], false));
}

/// A caller of the C library or of `lower --target` may allow any 32-bit mode beside any others.
#[test]
fn the_pass_alone_makes_any_32_bit_mode_valid() {
    let mut validated = HashSet::new();
    for gpu in GPUS {
        let mut real = controls(gpu);
        let [denorm_independence, rounding_independence] =
            gpu.1.map(|independence| lowering::Independence::from_raw(independence.as_raw()));
        let [half, double] = [0, 2].map(|width| {
            let mut has = |mode| *properties(&mut real, mode)[width] == vk::TRUE;
            lowering::Modes {
                denorm_preserve: has(DenormPreserve),
                denorm_flush: has(DenormFlushToZero),
                round_nearest: has(RoundingModeRTE),
                round_zero: has(RoundingModeRTZ),
                signed_zero_inf_nan: has(SignedZeroInfNanPreserve),
            }
        });
        let mut has = |mode| *properties(&mut real, mode)[1] == vk::TRUE;
        let target = Some(Target::from_reported(&FloatControls {
            denorm_preserve: has(DenormPreserve),
            denorm_flush: has(DenormFlushToZero),
            round_nearest: has(RoundingModeRTE),
            round_zero: has(RoundingModeRTZ),
            signed_zero_inf_nan: has(SignedZeroInfNanPreserve),
            denorm_independence,
            rounding_independence,
            half,
            double,
        }));
        let as_a_driver =
            Options { declared_only: true, accuracy: Accuracy::Vulkan, ..Options::default() };
        for options in [Options::default(), as_a_driver] {
            for given in shaders_of_one_kind() {
                let mut others = given.clone();
                others.modes.retain(|&(_, width)| width != 32);
                if !others.violations(real, Reading::Lenient).is_empty() {
                    continue;
                }
                let words = lower(&given.write(), &Options { target, ..options }).unwrap().words;
                let got = Shader::read(&words);
                // A width may lack a mode that the others have only if the input's did.
                let declares_all = |pair| {
                    let declares = |&width| !given.declared(pair, width).is_empty();
                    given.widths.iter().all(declares) || !given.widths.iter().any(declares)
                };
                let is_literal = declares_all(DENORM) && declares_all(ROUNDING);
                let reading = if is_literal { Reading::Literal } else { Reading::Lenient };
                assert_eq!(got.violations(real, reading), VALID, "{}: {given:?}, {got:?}", gpu.0);

                let at_32 =
                    |shader: &Shader| [DENORM, ROUNDING].map(|pair| shader.declared(pair, 32));
                if validated.insert((at_32(&given), at_32(&got))) {
                    validate(&words).unwrap();
                }
            }
        }
    }
}

#[test]
fn a_device_is_not_trusted_to_flush_beside_a_tied_width_that_preserves() {
    let given = shaders(vec![(DenormPreserve, 16), (DenormFlushToZero, 32)]);
    let size = |flushes, independent_denorm| {
        let half = lowering::Modes { denorm_preserve: true, ..lowering::Modes::NONE };
        let target = Some(Target { flushes, independent_denorm, half, ..Target::default() });
        let options = Options { target, accuracy: Accuracy::Vulkan, ..Options::default() };
        lower(&given[0].write(), &options).unwrap().words.len()
    };
    let masked = size(Flushes::NONE, true);
    assert!(size(Flushes::ALL, true) < masked);
    assert_eq!(size(Flushes::ALL, false), masked);
}
