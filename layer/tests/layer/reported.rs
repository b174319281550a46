//! What programs are told above the mock driver, and how settings change that.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each is a call into the layer and the mock")]

use std::ffi::{CStr, CString};

use ash::vk::{self, LayerSettingTypeEXT as Type, ShaderFloatControlsIndependence as Independence};
use subnormal_layer::NAME;
use subnormal_testkit::{assemble, disassemble};

use crate::mock::{self, Controls, MOCK, Mock};
use crate::stack::{Stack, bytes, negotiate, setting, through};
use crate::{Asks, shader};

const FLOAT_CONTROLS: &CStr = ash::khr::shader_float_controls::NAME;

/// Whether preserve, flush and rounding toward zero are reported. Both structures must agree.
fn modes(stack: &Stack) -> [bool; 3] {
    macro_rules! read {
        ($structure:ty) => {{
            let told: $structure = stack.properties();
            let modes = [
                told.shader_denorm_preserve_float32,
                told.shader_denorm_flush_to_zero_float32,
                told.shader_rounding_mode_rtz_float32,
            ];
            (modes, told.denorm_behavior_independence, told.rounding_mode_independence)
        }};
    }
    assert_eq!(read!(Controls), read!(vk::PhysicalDeviceVulkan12Properties));
    read!(Controls).0.map(|mode| mode == vk::TRUE)
}

#[test]
fn nothing_is_hidden_and_everything_can_be_enabled() {
    let stack = Stack::above(Controls::default(), &[]);
    assert_eq!(stack.extensions(), mock::EXTENSIONS.map(CString::from));
    let mut matrices = vk::PhysicalDeviceCooperativeMatrixFeaturesKHR::default();
    let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut matrices);
    unsafe { stack.instance.get_physical_device_features2(stack.physical, &mut all) };
    assert_eq!(matrices.cooperative_matrix, vk::TRUE);
    let subgroups: vk::PhysicalDeviceSubgroupProperties = stack.properties();
    assert!(subgroups.supported_operations.contains(vk::SubgroupFeatureFlags::PARTITIONED_NV));

    let names = mock::EXTENSIONS.map(CStr::as_ptr);
    let mut atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default()
        .shader_buffer_float32_atomic_add(true);
    let info = vk::DeviceCreateInfo::default().enabled_extension_names(&names);
    stack.device_with(info.push_next(&mut atomics).push_next(&mut matrices)).unwrap();
    assert_eq!(MOCK.with_borrow(|mock| mock.enabled.len()), names.len());
}

#[test]
fn only_the_provided_modes_are_added_and_the_drivers_own_stay() {
    let flushing = Controls::default().shader_denorm_flush_to_zero_float32(true);
    for (provide, expected, stands_aside) in [
        ("", [true, true, true], false),
        ("preserve", [true, true, false], false),
        ("zero, flush", [false, true, true], false),
        ("flush", [false, true, false], true),
        ("none", [false, true, false], true),
    ] {
        let stack = Stack::above(flushing, &[("provide", provide)]);
        assert_eq!(modes(&stack), expected, "{provide}");
        assert_eq!(stack.cache_uuid() == mock::UUID, stands_aside, "{provide}");
    }
}

#[test]
fn a_width_gains_modes_only_if_programs_can_compute_in_it() {
    for (floats, float64, expected) in [
        ([false, false], "0", [0, 0]),
        ([true, false], "0", [1, 0]),
        ([false, true], "0", [0, 1]),
        ([false, false], "1", [0, 1]),
    ] {
        let mock = Mock { floats, ..Mock::with(Controls::default()) };
        let stack = Stack::new(mock, vk::API_VERSION_1_2, &[("float64", float64)]);
        let told: Controls = stack.properties();
        let core: vk::PhysicalDeviceVulkan12Properties = stack.properties();
        assert_eq!(
            [told.shader_denorm_preserve_float16, told.shader_rounding_mode_rtz_float64],
            expected
        );
        assert_eq!(
            [core.shader_rounding_mode_rtz_float16, core.shader_denorm_flush_to_zero_float64],
            expected
        );
        let mut all = vk::PhysicalDeviceFeatures2::default();
        unsafe { stack.instance.get_physical_device_features2(stack.physical, &mut all) };
        assert_eq!(all.features.shader_float64, expected[1]);
    }
}

#[test]
fn settings_come_in_several_types_and_structures() {
    let ours = CString::new(NAME).unwrap();
    let open = |first: &[vk::LayerSettingEXT], second: &[vk::LayerSettingEXT]| {
        let second = vk::LayerSettingsCreateInfoEXT::default().settings(second);
        let mut first = vk::LayerSettingsCreateInfoEXT::default().settings(first);
        first.p_next = std::ptr::from_ref(&second).cast();
        let lookup = negotiate(2).unwrap().get_instance_proc_addr.unwrap();
        Stack::open(lookup, Mock::with(Controls::default()), vk::API_VERSION_1_2, &first)
    };
    let two = [c"flush".as_ptr(), c"zero".as_ptr()];
    let provide = |layer, count| setting(layer, c"provide", Type::STRING, &two[..count]);
    let stack = open(&[provide(c"VK_LAYER_other", 1)], &[provide(&ours, 2), provide(&ours, 1)]);
    assert_eq!(modes(&stack.unwrap()), [false, true, true]);
    assert_eq!(modes(&open(&[provide(&ours, 0)], &[]).unwrap()), [false; 3]);

    let allow = setting(&ours, c"allow_native", Type::BOOL32, &[vk::TRUE]);
    let unknown = setting(&ours, c"gamma", Type::FLOAT64, &[2.2]);
    through(&open(&[unknown], &[allow]).unwrap().device(), &shader(Asks::TooMuch));
    let wrong = open(&[setting(&ours, c"denorm", Type::INT32, &[1])], &[]);
    assert_eq!(wrong.err(), Some(vk::Result::ERROR_INITIALIZATION_FAILED));
}

#[test]
fn denorm_modes_that_were_tied_together_become_independent() {
    let tied = Controls::default()
        .denorm_behavior_independence(Independence::NONE)
        .rounding_mode_independence(Independence::ALL)
        .shader_denorm_preserve_float16(true)
        .shader_denorm_flush_to_zero_float32(true);
    let stack = Stack::above(tied, &[]);
    let reported: Controls = stack.properties();
    assert_eq!(reported.denorm_behavior_independence, Independence::TYPE_32_ONLY);
    assert_eq!(reported.rounding_mode_independence, Independence::ALL);
    assert_eq!((modes(&stack), reported.shader_denorm_preserve_float16), ([true; 3], vk::TRUE));
    // With no other width in it, the driver can flush this one itself.
    let words = shader(Asks::Flush);
    assert_eq!(through(&stack.device(), &words), bytes(&words));
}

#[test]
fn a_forced_rounding_to_nearest_is_declared_or_lowered() {
    for native in [true, false] {
        let controls = Controls::default().shader_rounding_mode_rte_float32(native);
        let device = Stack::above(controls, &[("round", "nearest")]).device();
        let given = through(&device, &shader(Asks::Nothing));
        let text = disassemble(&bytemuck::pod_collect_to_vec(&given));
        assert_eq!([text.contains("RoundingModeRTE 32"), text.contains("OpFMul")], [native; 2]);
    }
}

#[test]
fn a_driver_without_the_extension_gains_it_and_never_hears_of_it() {
    let stack = Stack::new(Mock::default(), vk::API_VERSION_1_1, &[]);
    assert_eq!(stack.extensions(), [FLOAT_CONTROLS.to_owned()]);
    assert_eq!(stack.properties::<Controls>().shader_denorm_preserve_float32, vk::TRUE);
    let names = [FLOAT_CONTROLS.as_ptr()];
    let device = stack.device_with(vk::DeviceCreateInfo::default().enabled_extension_names(&names));
    assert!(MOCK.with_borrow(|mock| mock.enabled.is_empty()));
    let lowered: Vec<u32> =
        bytemuck::pod_collect_to_vec(&through(&device.unwrap(), &shader(Asks::Preserve)));
    assert!(!disassemble(&lowered).contains("SPV_KHR_float_controls"));
}

#[test]
fn a_capability_or_extension_that_no_mode_uses_goes_if_the_driver_lacks_it() {
    let flushing = Controls::default().shader_denorm_flush_to_zero_float32(true);
    let without = |text: &str, word: &str| {
        text.lines().filter(|line| !line.contains(word)).collect::<Vec<_>>().join("\n")
    };
    let capability = without(&disassemble(&shader(Asks::Flush)), "DenormFlushToZero 32");
    for text in [without(&capability, "DenormFlushToZero"), capability] {
        let words = assemble(&text, "vulkan1.0");
        assert_eq!(through(&Stack::above(flushing, &[]).device(), &words), bytes(&words));
        let given =
            through(&Stack::new(Mock::default(), vk::API_VERSION_1_1, &[]).device(), &words);
        let expected = without(&without(&disassemble(&words), "Denorm"), "float_controls");
        assert_eq!(disassemble(&bytemuck::pod_collect_to_vec(&given)).trim_end(), expected);
    }
}

#[test]
fn vulkan_1_0_gets_the_extensions_that_lowered_code_needs() {
    let mock = Mock { extensions: vec![FLOAT_CONTROLS], ..Mock::default() };
    Stack::new(mock, vk::API_VERSION_1_0, &[]).device();
    let needed = ["VK_KHR_get_physical_device_properties2", "VK_KHR_shader_float_controls"];
    assert_eq!(MOCK.with_borrow(|mock| mock.enabled.clone()), needed);
}
