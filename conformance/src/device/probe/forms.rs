//! How each instruction on Vulkan's must-flush list is written in a kernel of the probe.

use rspirv::dr::Operand;
use rspirv::spirv::{self, GlslStd450Op as Glsl, GroupOperation, Op, Scope, StorageClass, Word};
use subnormal::format::{FRACTION_BITS, INFINITY, MIN_NORMAL, SIGN, power_of_two};
use subnormal_lowering::MustFlush;

use crate::device::kernel::KernelBuilder;
use crate::oracle::operation::{Format, Type};

/// What an instruction needs before it can be measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Needs {
    Nothing,
    FragmentShader,
    SubgroupArithmetic,
    Float64,
    /// More than the probe has. `OpFmaKHR` needs an extension that the runner does not enable.
    /// An atomic is computed by whichever unit holds the memory, and the runner has no images.
    TooMuch,
}

impl Needs {
    pub fn of(instruction: MustFlush) -> Self {
        use Op::*;
        match instruction {
            MustFlush::Core(FmaKHR | AtomicFAddEXT | AtomicFMinEXT | AtomicFMaxEXT) => {
                Self::TooMuch
            }
            MustFlush::Core(
                DPdx | DPdy | Fwidth | DPdxFine | DPdyFine | FwidthFine | DPdxCoarse | DPdyCoarse
                | FwidthCoarse,
            ) => Self::FragmentShader,
            MustFlush::Core(GroupNonUniformFMin | GroupNonUniformFMax) => Self::SubgroupArithmetic,
            MustFlush::Core(FConvert) => Self::Float64,
            _ => Self::Nothing,
        }
    }
}

/// A value of f32s: a scalar, a vector, or a matrix with `rows` rows and as many columns.
#[derive(Clone, Copy)]
struct Value {
    id: Word,
    rows: u32,
    is_matrix: bool,
}

/// Writes instructions whose operands are made of an invocation's three floats, `a`, `b` and `c`.
pub(super) struct Forms<'k> {
    k: &'k mut KernelBuilder,
    floats: [Word; 3],
    /// Whether results are decorated `NoContraction`.
    precise: bool,
}

impl<'k> Forms<'k> {
    pub fn new(k: &'k mut KernelBuilder, precise: bool) -> Self {
        Self { floats: [0, 1, 2].map(|position| k.input(position, Type::F32)), k, precise }
    }

    fn ty(&mut self, rows: u32, is_matrix: bool) -> Word {
        let float = self.k.ty(Type::F32);
        let column = if rows == 1 { float } else { self.k.builder.type_vector(float, rows) };
        if is_matrix { self.k.builder.type_matrix(column, rows) } else { column }
    }

    /// A scalar or vector that starts with the float at `first`: `(b, c, a)` for 1 and three rows.
    fn vector(&mut self, first: usize, rows: u32) -> Value {
        let floats = self.floats.into_iter().cycle().skip(first).take(rows as usize);
        let (floats, ty) = (floats.collect::<Vec<_>>(), self.ty(rows, false));
        let id = if rows == 1 { floats[0] } else { self.k.op(Op::CompositeConstruct, ty, &floats) };
        Value { id, rows, is_matrix: false }
    }

    /// A 2 by 2 matrix with the float at `first` along its diagonal.
    fn matrix(&mut self, first: usize) -> Value {
        let (columns, ty) = ([first, first + 2].map(|at| self.vector(at, 2).id), self.ty(2, true));
        Value { id: self.k.op(Op::CompositeConstruct, ty, &columns), rows: 2, is_matrix: true }
    }

    /// The instruction on `operands`, with a result of the same shape as `like`.
    fn apply(&mut self, instruction: MustFlush, like: Value, operands: &[Value]) -> Value {
        let ty = self.ty(like.rows, like.is_matrix);
        let operands: Vec<_> = operands.iter().map(|operand| operand.id).collect();
        let id = match instruction {
            MustFlush::Core(op) => self.k.op(op, ty, &operands),
            MustFlush::Glsl(function) => self.k.glsl(function, ty, &operands),
        };
        Value { id: if self.precise { self.k.precise(id) } else { id }, ..like }
    }

    /// One form for each number of rows, from that many rows of each of the three operands.
    fn each(
        &mut self,
        rows: &[u32],
        mut form: impl FnMut(&mut Self, [Value; 3]) -> Vec<Value>,
    ) -> Vec<Value> {
        let mut results = Vec::new();
        for &rows in rows {
            let operands = [0, 1, 2].map(|first| self.vector(first, rows));
            results.extend(form(self, operands));
        }
        results
    }

    /// Words of which none is a subnormal's bits if `instruction` flushes, or `None` if it has no
    /// form. Most are the scalars of its results.
    pub fn results(&mut self, instruction: MustFlush) -> Option<Vec<Word>> {
        let values = self.values(instruction)?;
        let scalars: Vec<_> = values.into_iter().flat_map(|value| self.scalars(value)).collect();
        let bits = scalars.into_iter().flat_map(|scalar| self.k.bits(scalar, Type::F32));
        let mut words: Vec<_> = bits.collect();
        words.extend(self.misreads_subnormals(instruction));
        Some(words)
    }

    /// For a function with a known value at +0: 1 if it gives anything else for +0 or a positive
    /// subnormal, and otherwise 0.
    ///
    /// An approximation may neither keep nor flush such an operand. SwiftShader's `Log2` gives about
    /// -127 for it, and the `Sinh` of lavapipe 22 gives 2^-25.
    fn misreads_subnormals(&mut self, instruction: MustFlush) -> Option<Word> {
        use Glsl::*;
        let MustFlush::Glsl(function) = instruction else { return None };
        let at_zero = match function {
            Sin | Tan | Asin | Atan | Sinh | Tanh | Asinh | Atanh | Sqrt | Pow => 0,
            Log | Log2 => SIGN | INFINITY,
            InverseSqrt => INFINITY,
            _ => return None,
        };
        let operands = [0, 1].map(|first| self.vector(first, 1));
        let arity = if function == Pow { 2 } else { 1 };
        let result = self.apply(instruction, operands[0], &operands[..arity]);
        let k = &mut *self.k;
        let mut test = |relation, value: Value, constant| {
            let pair = [k.bits(value.id, Type::F32)[0], k.word(constant)];
            k.op(relation, k.boolean, &pair)
        };
        let mut conditions = vec![
            test(Op::ULessThan, operands[0], MIN_NORMAL),
            test(Op::INotEqual, result, at_zero),
        ];
        if function == Pow {
            // A square root brings a misread base well into the normal range.
            conditions.push(test(Op::IEqual, operands[1], power_of_two(-1)));
        }
        let all = conditions.into_iter().reduce(|p, q| k.op(Op::LogicalAnd, k.boolean, &[p, q]))?;
        Some(k.bits(all, Type::Bool)[0])
    }

    fn scalars(&mut self, Value { id, rows, is_matrix }: Value) -> Vec<Word> {
        if rows == 1 {
            return vec![id];
        }
        let member_rows = if is_matrix { rows } else { 1 };
        let ty = self.ty(member_rows, false);
        let member = |at| {
            let id = self.k.extract(ty, id, at);
            self.scalars(Value { id, rows: member_rows, is_matrix: false })
        };
        (0..rows).flat_map(member).collect()
    }

    fn values(&mut self, instruction: MustFlush) -> Option<Vec<Value>> {
        use {Glsl::*, MustFlush::Core as C, MustFlush::Glsl as G, Op::*};
        let (i, c) = (instruction, self.vector(2, 1));
        let same_shape = |forms: &mut Self, rows: &[u32], arity: usize| {
            forms.each(rows, |forms, x| vec![forms.apply(i, x[0], &x[..arity])])
        };
        let to_scalar = |forms: &mut Self, rows: &[u32], arity: usize| {
            forms.each(rows, |forms, x| vec![forms.apply(i, c, &x[..arity])])
        };
        Some(match instruction {
            C(FNegate)
            | G(Round | RoundEven | Trunc | FAbs | Floor | Ceil | Fract | Radians | Degrees)
            | G(
                Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh | Atanh,
            )
            | G(Exp | Log | Exp2 | Log2 | Sqrt | InverseSqrt | Normalize) => {
                same_shape(self, &[1, 2], 1)
            }
            C(FAdd | FSub | FMul | FDiv | FRem | FMod)
            | G(Atan2 | Pow | FMin | FMax | NMin | NMax | Step | Reflect) => {
                same_shape(self, &[1, 2], 2)
            }
            G(FClamp | NClamp | FMix | SmoothStep | Fma | FaceForward) => {
                same_shape(self, &[1, 2], 3)
            }
            G(Cross) => same_shape(self, &[3], 2),
            G(Length) => to_scalar(self, &[1, 2, 3], 1),
            G(Distance) => to_scalar(self, &[1, 2, 3], 2),
            C(Dot) => to_scalar(self, &[2, 3, 4], 2),
            G(Refract) => {
                self.each(&[1, 2], |forms, [x, y, _]| vec![forms.apply(i, x, &[x, y, c])])
            }
            C(VectorTimesScalar) => {
                self.each(&[2], |forms, [x, ..]| vec![forms.apply(i, x, &[x, c])])
            }
            C(MatrixTimesScalar | VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix)
            | C(OuterProduct)
            | G(Determinant | MatrixInverse) => {
                let ([m, n], [u, v]) =
                    ([0, 1].map(|at| self.matrix(at)), [0, 1].map(|at| self.vector(at, 2)));
                let (like, operands) = match instruction {
                    C(MatrixTimesScalar) => (m, vec![m, c]),
                    C(VectorTimesMatrix) => (v, vec![v, m]),
                    C(MatrixTimesVector) => (v, vec![m, v]),
                    C(MatrixTimesMatrix) => (m, vec![m, n]),
                    C(OuterProduct) => (m, vec![u, v]),
                    G(Determinant) => (c, vec![m]),
                    _ => (m, vec![m]),
                };
                vec![self.apply(i, like, &operands)]
            }
            // `c` varies along a row of pixels, and `b` down a column.
            C(_) if Needs::of(i) == Needs::FragmentShader => {
                self.k.require(spirv::Capability::DerivativeControl, None);
                self.each(&[1, 2], |forms, [_, y, z]| {
                    [y, z].map(|x| forms.apply(i, x, &[x])).into()
                })
            }
            C(op @ (GroupNonUniformFMin | GroupNonUniformFMax)) => {
                // Only `c` varies within a small subgroup, so `a` and `b` give it each pair of values.
                let [a, b, _] = self.floats;
                let scalar = Value { id: self.k.alternating(a, b), ..c };
                let pair = self.vector(2, 2);
                [scalar, pair].into_iter().flat_map(|x| self.across(op, x)).collect()
            }
            G(function @ (Modf | ModfStruct)) => {
                self.each(&[1, 2], |forms, [x, ..]| forms.parts(function, x).into())
            }
            G(UnpackHalf2x16) => {
                let (halves, pair) = (self.k.input(2, Type::Unsigned(32)), self.vector(0, 2));
                vec![self.apply(i, pair, &[Value { id: halves, ..c }])]
            }
            C(FConvert) => {
                let [a, b] = [0, 1].map(|position| self.double(position));
                let (pair, like) = (self.k.pair(Type::F64), self.vector(0, 2));
                let both = self.k.op(CompositeConstruct, pair, &[a, b]);
                let forms = [Value { id: a, ..c }, Value { id: both, ..like }];
                forms.map(|x| self.apply(i, x, &[x])).into()
            }
            _ => return None,
        })
    }

    /// The reduction and both scans of `x` over the subgroup.
    fn across(&mut self, op: Op, x: Value) -> [Value; 3] {
        use GroupOperation::{ExclusiveScan, InclusiveScan, Reduce};
        self.k.require(spirv::Capability::GroupNonUniformArithmetic, None);
        let (ty, scope) = (self.ty(x.rows, false), self.k.word(Scope::Subgroup as u32));
        [Reduce, InclusiveScan, ExclusiveScan].map(|operation| {
            let operands = vec![Operand::IdScope(scope), operation.into(), Operand::IdRef(x.id)];
            Value { id: self.k.instruction(op, ty, operands), ..x }
        })
    }

    /// The fraction and the whole part of `x`, from `Modf` or `ModfStruct`.
    fn parts(&mut self, function: Glsl, x: Value) -> [Value; 2] {
        let ty = self.ty(x.rows, false);
        let ids = if function == Glsl::Modf {
            let whole = self.k.global(StorageClass::Private, ty);
            [self.k.glsl(function, ty, &[x.id, whole]), self.k.op(Op::Load, ty, &[whole])]
        } else {
            let pair = self.k.builder.type_struct([ty, ty]);
            let both = self.k.glsl(function, pair, &[x.id]);
            [0, 1].map(|member| self.k.extract(ty, both, member))
        };
        ids.map(|id| Value { id, ..x })
    }

    /// A double near the float at `position`, made by integer code so that nothing flushes it. A
    /// subnormal gives one between 2^-127 and 2^-126.
    fn double(&mut self, position: usize) -> Word {
        const HIGH_FRACTION_BITS: u32 = Format::F64.fraction_bits - 32;
        let rebias = ((Format::F64.bias() - Format::F32.bias()) as u32) << HIGH_FRACTION_BITS;
        let (k, uint) = (&mut *self.k, Type::Unsigned(32));
        let (bits, low) = (k.input(position, uint), k.input(position + 1, uint));
        let sign = k.with_word(Op::BitwiseAnd, bits, SIGN);
        let magnitude = k.with_word(Op::BitwiseAnd, bits, !SIGN);
        let fields =
            k.with_word(Op::ShiftRightLogical, magnitude, FRACTION_BITS - HIGH_FRACTION_BITS);
        let rebiased = k.with_word(Op::IAdd, fields, rebias);
        let high = k.op(Op::BitwiseOr, k.uint, &[sign, rebiased]);
        k.joined(low, high, Type::F64)
    }
}
