//! What a pipeline must know of a shader: its stage, its entry point and its descriptors.

use std::collections::HashMap;
use std::ffi::CString;

use ash::vk::{self, DescriptorType};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Capability, Decoration, Dim, ExecutionModel, Op, StorageClass, Word};

/// The capabilities that RADV has for every family. Others may crash its compiler.
#[rustfmt::skip]
const SAFE: &[Capability] = {
    use Capability::*;
    &[
        Matrix, Shader, Float16, Float64, Int8, Int16, Int64, StorageBuffer16BitAccess,
        UniformAndStorageBuffer16BitAccess, StorageBuffer8BitAccess, DerivativeControl,
        ImageQuery, ImageGatherExtended, SampledCubeArray, Sampled1D, SampledBuffer, ImageBuffer,
        StorageImageExtendedFormats, StorageImageReadWithoutFormat, StorageImageWriteWithoutFormat,
        GroupNonUniform, GroupNonUniformVote, GroupNonUniformArithmetic, GroupNonUniformBallot,
        GroupNonUniformShuffle, GroupNonUniformShuffleRelative, GroupNonUniformQuad,
    ]
};

pub struct Interface {
    pub stage: vk::ShaderStageFlags,
    pub entry: CString,
    /// The bindings of each descriptor set.
    pub sets: Vec<Vec<vk::DescriptorSetLayoutBinding<'static>>>,
}

/// A module's types, constants, variables and decorations, by id.
struct Globals<'m> {
    definitions: HashMap<Word, &'m Instruction>,
    decorations: HashMap<(Word, Decoration), &'m [Operand]>,
}

impl Globals<'_> {
    /// The type and the number of the descriptors behind a variable that points to `ty`.
    fn descriptors(&self, class: StorageClass, ty: Word) -> Option<(DescriptorType, u32)> {
        let definition = self.definitions[&ty];
        let kind = match (definition.class.opcode, &definition.operands[..]) {
            (Op::TypeArray, [Operand::IdRef(element), Operand::IdRef(length)]) => {
                let &[Operand::LiteralBit32(count)] = &self.definitions[length].operands[..] else {
                    return None;
                };
                return Some((self.descriptors(class, *element)?.0, count));
            }
            (Op::TypeStruct, _) => {
                let is_storage = class == StorageClass::StorageBuffer
                    || self.decorations.contains_key(&(ty, Decoration::BufferBlock));
                if is_storage {
                    DescriptorType::STORAGE_BUFFER
                } else {
                    DescriptorType::UNIFORM_BUFFER
                }
            }
            (Op::TypeSampler, _) => DescriptorType::SAMPLER,
            (Op::TypeSampledImage, _) => DescriptorType::COMBINED_IMAGE_SAMPLER,
            (
                Op::TypeImage,
                [_, Operand::Dim(dim), _, _, _, Operand::LiteralBit32(sampled), ..],
            ) => match (dim, sampled) {
                (Dim::DimBuffer, 1) => DescriptorType::UNIFORM_TEXEL_BUFFER,
                (Dim::DimBuffer, _) => DescriptorType::STORAGE_TEXEL_BUFFER,
                (_, 1) => DescriptorType::SAMPLED_IMAGE,
                _ => DescriptorType::STORAGE_IMAGE,
            },
            _ => return None,
        };
        Some((kind, 1))
    }
}

impl Interface {
    /// That of a module with one compute or fragment shader, which needs nothing unusual.
    pub fn of(words: &[u32]) -> Option<Self> {
        let module = rspirv::dr::load_words(words).ok()?;
        let is_safe = |line: &Instruction| SAFE.contains(&line.operands[0].unwrap_capability());
        let [entry] = &module.entry_points[..] else { return None };
        let stage = match entry.operands[0].unwrap_execution_model() {
            _ if !module.capabilities.iter().all(is_safe) => return None,
            ExecutionModel::GLCompute => vk::ShaderStageFlags::COMPUTE,
            ExecutionModel::Fragment => vk::ShaderStageFlags::FRAGMENT,
            _ => return None,
        };
        let definitions = module.types_global_values.iter();
        let decorations = module.annotations.iter().filter_map(|line| match &line.operands[..] {
            [Operand::IdRef(id), Operand::Decoration(name), rest @ ..] => {
                Some(((*id, *name), rest))
            }
            _ => None,
        });
        let globals = Globals {
            definitions: definitions.filter_map(|line| Some((line.result_id?, line))).collect(),
            decorations: decorations.collect(),
        };

        let mut sets: Vec<Vec<vk::DescriptorSetLayoutBinding>> = Vec::new();
        for variable in &module.types_global_values {
            let number = |name| {
                let operands = globals.decorations.get(&(variable.result_id?, name))?;
                Some(operands[0].unwrap_literal_bit32())
            };
            let Some((set, binding)) =
                number(Decoration::DescriptorSet).zip(number(Decoration::Binding))
            else {
                continue;
            };
            let pointer = &globals.definitions[&variable.result_type?].operands;
            let (kind, count) = globals
                .descriptors(pointer[0].unwrap_storage_class(), pointer[1].unwrap_id_ref())?;
            sets.resize(sets.len().max(set as usize + 1), Vec::new());
            let bindings = &mut sets[set as usize];
            match bindings.iter_mut().find(|known| known.binding == binding) {
                // An image and a sampler may share a binding, as HLSL's compilers have them do.
                Some(known) if known.descriptor_type != kind => {
                    known.descriptor_type = DescriptorType::COMBINED_IMAGE_SAMPLER;
                }
                Some(_) => {}
                None => bindings.push(
                    vk::DescriptorSetLayoutBinding::default()
                        .binding(binding)
                        .descriptor_type(kind)
                        .descriptor_count(count)
                        .stage_flags(stage),
                ),
            }
        }
        let entry = CString::new(entry.operands[2].unwrap_literal_string()).ok()?;
        Some(Self { stage, entry, sets })
    }
}
