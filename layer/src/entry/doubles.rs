//! Keeping doubles from a driver that has none: the feature, and specialization constants.

use ash::prelude::VkResult;
use ash::vk;
use subnormal_lowering::split_constant_ids;

use super::boundary::array;
use super::chain::{Arena, find};

/// Makes a create-info stop asking for `shaderFloat64`, in either of the places that it can.
///
/// # Safety
/// `info` is valid.
pub unsafe fn withhold_feature(info: &mut vk::DeviceCreateInfo, arena: &mut Arena) -> VkResult<()> {
    // SAFETY: the caller's promise, and the chain has the structure that is replaced.
    unsafe {
        if let Some(features) = info.p_enabled_features.as_ref() {
            info.p_enabled_features = arena.keep(vec![features.shader_float64(false)]);
        } else if let Some(&all) = find::<vk::PhysicalDeviceFeatures2>(info.p_next)
            && all.features.shader_float64 != vk::FALSE
        {
            let all = all.features(all.features.shader_float64(false));
            info.p_next = arena.replace(info.p_next, all)?;
        }
    }
    Ok(())
}

/// Points `info` at a copy that also has an entry for each half of each 8-byte constant.
///
/// The pass has made each double into two 32-bit constants. The layer need not know which ids were
/// doubles, since Vulkan ignores an entry for an id that the module lacks.
///
/// # Safety
/// `info` is null or valid.
pub unsafe fn split_constants(info: &mut *const vk::SpecializationInfo, arena: &mut Arena) {
    const WORD: usize = size_of::<u32>();
    // SAFETY: the caller's promise. ash's lifetimes are only markers.
    let Some(&given) = (unsafe { info.cast::<vk::SpecializationInfo<'static>>().as_ref() }) else {
        return;
    };
    // SAFETY: as above.
    let entries = unsafe { array(given.p_map_entries, given.map_entry_count as usize) };
    let places = if cfg!(target_endian = "little") { [0, WORD] } else { [WORD, 0] };
    let halves = |whole: &vk::SpecializationMapEntry| {
        let (ids, start) =
            (split_constant_ids(whole.constant_id).into_iter().flatten(), whole.offset);
        ids.zip(places).map(move |(constant_id, place)| vk::SpecializationMapEntry {
            constant_id,
            offset: start + place as u32,
            size: WORD,
        })
    };
    let halves = entries.iter().filter(|entry| entry.size == 2 * WORD).flat_map(halves);
    // No id may have two entries.
    let is_new = |half: &vk::SpecializationMapEntry| {
        entries.iter().all(|entry| entry.constant_id != half.constant_id)
    };
    let all: Vec<_> = entries.iter().copied().chain(halves.filter(is_new)).collect();
    if all.len() > entries.len() {
        let map_entry_count = all.len() as u32;
        let copy =
            vk::SpecializationInfo { map_entry_count, p_map_entries: arena.keep(all), ..given };
        *info = arena.keep(vec![copy]).cast();
    }
}
