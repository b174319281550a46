//! How each system's loader finds the layer: its exports, its manifest and its file's name.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each is a call into the layer and the mock")]

use std::ffi::{CStr, CString};
use std::path::Path;
use std::process::Command;
use std::ptr::{null, null_mut};
use std::sync::LazyLock;
use std::{env, fs};

use ash::vk;
use libloading::Library;
use serde_json::{Value, json};
use subnormal_layer::{MANIFEST_FILE, NAME, manifest};

use crate::mock::{Controls, Mock};
use crate::stack::{Stack, bytes, negotiate, through};
use crate::{Asks, library, shader};

fn export<T: Copy>(name: &str) -> T {
    static LIBRARY: LazyLock<Library> =
        LazyLock::new(|| unsafe { Library::new(library()) }.unwrap());
    *unsafe { LIBRARY.get(name.as_bytes()) }.unwrap()
}

/// Asks for the count, for too few items, and then for all.
fn list<T: Default + Clone>(query: impl Fn(&mut u32, *mut T) -> vk::Result) -> Vec<T> {
    let mut count = 0;
    assert_eq!(query(&mut count, null_mut()), vk::Result::SUCCESS);
    let mut items = vec![T::default(); count as usize];
    assert_eq!(query(&mut 0, items.as_mut_ptr()), vk::Result::INCOMPLETE);
    assert_eq!(query(&mut count, items.as_mut_ptr()), vk::Result::SUCCESS);
    items
}

#[test]
fn negotiation_settles_on_version_2() {
    assert_eq!(negotiate(9).map(|agreed| agreed.version), Ok(2));
    assert_eq!(negotiate(1).err(), Some(vk::Result::ERROR_INITIALIZATION_FAILED));
}

#[test]
fn introspection_says_what_the_manifest_says() {
    let manifest: Value = serde_json::from_str(&manifest("")).unwrap();
    let described = &manifest["layer"];
    let text = |text: Result<&CStr, _>| text.unwrap().to_str().unwrap().to_owned();
    let (name, no_device) = (CString::new(NAME).unwrap(), vk::PhysicalDevice::null());

    let of_instance: vk::PFN_vkEnumerateInstanceLayerProperties =
        export("vkEnumerateInstanceLayerProperties");
    let of_device: vk::PFN_vkEnumerateDeviceLayerProperties =
        export("vkEnumerateDeviceLayerProperties");
    let layers = list(|count, out| unsafe { of_instance(count, out) });
    let again = list(|count, out| unsafe { of_device(no_device, count, out) });
    let ([layer], [again]) = (&layers[..], &again[..]) else { panic!("{layers:?} {again:?}") };
    let whole = |layer: &vk::LayerProperties| {
        (layer.layer_name, layer.spec_version, layer.implementation_version, layer.description)
    };
    assert_eq!(whole(layer), whole(again));
    let version = [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
        .map(|part| part(layer.spec_version).to_string());
    assert_eq!(described["name"], text(layer.layer_name_as_c_str()));
    assert_eq!(described["description"], text(layer.description_as_c_str()));
    assert_eq!(described["api_version"], version.join("."));
    assert_eq!(described["implementation_version"], layer.implementation_version.to_string());

    let as_json = |extensions: Vec<vk::ExtensionProperties>| {
        Value::from_iter(extensions.iter().map(|extension| {
            let version = extension.spec_version.to_string();
            json!({ "name": text(extension.extension_name_as_c_str()), "spec_version": version })
        }))
    };
    let of_instance: vk::PFN_vkEnumerateInstanceExtensionProperties =
        export("vkEnumerateInstanceExtensionProperties");
    let of_device: vk::PFN_vkEnumerateDeviceExtensionProperties =
        export("vkEnumerateDeviceExtensionProperties");
    let listed = list(|count, out| unsafe { of_instance(name.as_ptr(), count, out) });
    assert_eq!(described["instance_extensions"], as_json(listed));
    let listed = list(|count, out| unsafe { of_device(no_device, name.as_ptr(), count, out) });
    assert_eq!(described["device_extensions"], as_json(listed));
    for other in [null(), c"VK_LAYER_other".as_ptr()] {
        let answer = unsafe { of_instance(other, &mut 0, null_mut()) };
        assert_eq!(answer, vk::Result::ERROR_LAYER_NOT_PRESENT);
    }
}

#[test]
fn the_layer_works_without_negotiation_as_on_android() {
    let mock = Mock::with(Controls::default());
    let stack = Stack::open(
        export("vkGetInstanceProcAddr"),
        mock,
        vk::API_VERSION_1_1,
        &Default::default(),
    );
    let stack = stack.unwrap();
    assert_eq!(stack.properties::<Controls>().shader_denorm_preserve_float32, vk::TRUE);
    let (handle, lookup) = (stack.device().handle(), export("vkGetDeviceProcAddr"));
    let lookup: vk::PFN_vkGetDeviceProcAddr = lookup;
    let load = |name: &CStr| unsafe { lookup(handle, name.as_ptr()) }.map_or(null(), |f| f as _);
    let words = shader(Asks::Preserve);
    assert_ne!(through(&unsafe { ash::Device::load_with(load, handle) }, &words), bytes(&words));
}

#[test]
fn each_system_gets_its_own_file_names_and_manifest() {
    const SHARED: &str = "share/vulkan/explicit_layer.d";
    let folder = tempfile::Builder::new().prefix("a b").tempdir().unwrap();
    let install = |system: &str, built: &str| {
        fs::write(folder.path().join(built), system).unwrap();
        let prefix = folder.path().join(system);
        let mut install = Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("install"));
        assert!(install.args([folder.path(), &prefix]).arg(system).status().unwrap().success());
        prefix
    };
    for (system, built, manifests, path) in [
        ("linux", "libsubnormal_layer.so", SHARED, "../../../lib/libsubnormal_layer.so"),
        ("macos", "libsubnormal_layer.dylib", SHARED, "../../../lib/libsubnormal_layer.dylib"),
        ("windows", "subnormal_layer.dll", "bin", r".\subnormal_layer.dll"),
    ] {
        let manifests = install(system, built).join(manifests);
        let read = |name: &str| fs::read_to_string(manifests.join(name)).unwrap();
        let parse = |text: String| serde_json::from_str::<Value>(&text).unwrap();
        assert_eq!(parse(read(MANIFEST_FILE)), parse(manifest(path)));
        assert_eq!(read(&path.replace('\\', "/")), system);
    }
    let prefix = install("android", "libsubnormal_layer.so");
    assert!(prefix.join("lib/libVkLayer_subnormal_float_controls.so").is_file());
}
