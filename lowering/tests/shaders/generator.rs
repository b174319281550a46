//! Random GLSL programs. Each piece is made together with a closure that does the same on the host.
//!
//! Every variable is `precise`, so that `spirv-opt` has no licence to change a result.

use std::rc::Rc;

use subnormal_conformance::oracle::cases::Rng;

use crate::support::{PRELUDE, around, max, min};

pub const INPUTS: usize = 12;

/// The floats that a program has. Those from `g` on are shared between its functions.
#[rustfmt::skip]
const CELLS: [&str; 21] = [
    "x", "y", "z", "w", "u.x", "u.y", "u.z", "u.w", "v.x", "v.y", "v.z", "v.w",
    "a[0]", "a[1]", "a[2]", "a[3]", "g",
    "outputs[at + 17]", "outputs[at + 18]", "outputs[at + 19]", "outputs[at + 20]",
];
const VECTORS: [(&str, usize); 2] = [("u", 4), ("v", 8)];
const ARRAY: usize = 12;
const SHARED: usize = 16;
const BUFFER: usize = 17;

struct State {
    cells: [f32; CELLS.len()],
    /// An integer that differs between invocations, and steps in each turn of a loop.
    n: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

type Meaning<T> = Rc<dyn Fn(&mut State) -> T>;
type Code<T> = (String, Meaning<T>);
type Operator = (&'static str, fn(f32, f32) -> f32);

fn code<T>(text: String, meaning: impl Fn(&mut State) -> T + 'static) -> Code<T> {
    (text, Rc::new(meaning))
}

fn effect(text: String, meaning: impl Fn(&mut State) + 'static) -> Code<Flow> {
    code(text, move |state| {
        meaning(state);
        Flow::Next
    })
}

pub struct Program {
    pub source: String,
    body: Meaning<Flow>,
}

impl Program {
    /// A program of about `size` statements.
    ///
    /// A `demanding` one may have what older drivers get wrong even unlowered. Debian 12's lavapipe
    /// folds arithmetic on a constant zero. It and SwiftShader lose values when invocations leave
    /// a `do` loop in different turns.
    pub fn new(seed: u64, size: u32, demanding: bool) -> Self {
        let mut generator = Generator::new(seed, demanding);
        let (callee_text, callee) = generator.statements(size / 4, false);
        generator.callee = Some(callee);
        let (text, body) = generator.statements(size, false);
        let each = |range: std::ops::Range<usize>, line: fn(usize, &str) -> String| {
            range.map(|index| line(index, CELLS[index])).collect::<String>()
        };
        let load = each(0..CELLS.len(), |index, cell| {
            format!("{cell} = inputs[n * {INPUTS} + {}];\n", index % INPUTS)
        });
        let store = each(0..BUFFER, |index, cell| format!("outputs[at + {index}] = {cell};\n"));
        let source = format!(
            "#version 450\n{}
            float g; precise g; uint n, at;
            float callee(precise float x, precise inout float y, precise out float z, precise inout vec4 u) {{
                z = x; precise float w = y; precise vec4 v = u;
                precise float a[4] = float[](x, y, z, w);
                {callee_text}
                return w;
            }}
            void main() {{
                precise float x, y, z, w, a[4]; precise vec4 u, v;
                n = gl_GlobalInvocationID.x; at = n * {};
                {load}{text}{store}
            }}",
            PRELUDE.replace("float outputs", "precise float outputs"),
            CELLS.len(),
        );
        Self { source, body }
    }

    /// What invocation `n` leaves in the output buffer.
    pub fn evaluate(&self, n: usize, inputs: &[f32; INPUTS]) -> [f32; CELLS.len()] {
        let mut state = State { cells: std::array::from_fn(|index| inputs[index % INPUTS]), n };
        (self.body)(&mut state);
        state.cells
    }
}

/// The body of a [`shader`](crate::support::shader) that puts some expressions of four inputs,
/// each in a branch of its own and so under a guard of its own. Also their values for a row.
pub fn expressions(seed: u64, count: u32) -> (String, impl Fn([f32; 4]) -> Vec<f32>) {
    let mut generator = Generator { only_scalars: true, ..Generator::new(seed, false) };
    let (texts, meanings): (Vec<_>, Vec<_>) =
        (0..count).map(|index| generator.expression(1 + index % 3)).unzip();
    let puts: String = texts.iter().map(|text| format!("if (n != ~0u) put({text});\n")).collect();
    let values = move |row: [f32; 4]| {
        let state = &mut State { cells: std::array::from_fn(|index| row[index % 4]), n: 0 };
        meanings.iter().map(|meaning| meaning(state)).collect()
    };
    (format!("float x = X(0), y = X(1), z = X(2), w = X(3);\n{puts}"), values)
}

struct Generator {
    only_scalars: bool,
    rng: Rng,
    callee: Option<Meaning<Flow>>,
    demanding: bool,
    loops: u32,
}

impl Generator {
    fn new(seed: u64, demanding: bool) -> Self {
        Self { only_scalars: false, rng: Rng::new(seed), callee: None, demanding, loops: 0 }
    }

    /// A float that can be assigned, and which cell it is.
    fn place(&mut self) -> Code<usize> {
        let step = self.rng.below(4) as usize;
        let (array, first) = match self.rng.below(12) {
            _ if self.only_scalars => return code(CELLS[step].into(), move |_| step),
            0 => ("a[", ARRAY),
            1 => ("u[", VECTORS[0].1),
            2 => ("outputs[at + 17 + ", BUFFER),
            kind => {
                // Most go to a few variables, which makes long chains.
                let cell = self.rng.below(if kind < 8 { 4 } else { CELLS.len() as u32 }) as usize;
                return code(CELLS[cell].into(), move |_| cell);
            }
        };
        code(format!("{array}(n + {step}) % 4]"), move |state| first + (state.n + step) % 4)
    }

    fn variable(&mut self) -> Code<f32> {
        let (text, cell) = self.place();
        code(text, move |state| {
            let cell = cell(state);
            state.cells[cell]
        })
    }

    fn constant(&mut self) -> Code<f32> {
        let power = self.rng.between(-149, 127);
        let value = match self.rng.below(8) {
            0 if self.demanding => 0.0,
            0..=2 => self.rng.pick(&[1.0, -1.0, 2.0, 0.5, 3.0, 0.1, -0.75]),
            3 | 4 => 2f64.powi(power) as f32,
            5 => around(&mut self.rng, -8),
            _ => around(&mut self.rng, power),
        };
        code(format!("({:e})", f64::from(value)), move |_| value)
    }

    fn atom(&mut self) -> Code<f32> {
        if self.rng.one_in(3) { self.constant() } else { self.variable() }
    }

    fn condition(&mut self) -> Code<bool> {
        type Relation = (&'static str, fn(&f32, &f32) -> bool);
        const RELATIONS: [Relation; 5] =
            [("<", f32::lt), ("<=", f32::le), (">", f32::gt), (">=", f32::ge), ("==", f32::eq)];
        let ((left, a), (right, b)) = (self.variable(), self.atom());
        let (sign, holds) = self.rng.pick(&RELATIONS);
        code(format!("{left} {sign} {right}"), move |state| holds(&a(state), &b(state)))
    }

    fn operator(&mut self) -> Operator {
        let [add, sub, mul, div]: [Operator; 4] =
            [("+", |a, b| a + b), ("-", |a, b| a - b), ("*", |a, b| a * b), ("/", |a, b| a / b)];
        self.rng.pick(&[add, add, add, sub, sub, sub, mul, mul, mul, mul, div])
    }

    /// It always has a variable, since glslang would fold constants in double precision.
    fn expression(&mut self, depth: u32) -> Code<f32> {
        if depth == 0 {
            return self.variable();
        }
        let mut sides = [self.expression(depth - 1), self.atom()];
        if self.rng.one_in(3) {
            sides[1] = self.expression(depth - 1);
        }
        sides.rotate_left(self.rng.below(2) as usize);
        let [(left, a), (right, b)] = sides;
        let (text, combine): (String, fn(f32, f32) -> f32) = match self.rng.below(16) {
            0 => (format!("min({left}, {right})"), min),
            1 => (format!("max({left}, {right})"), max),
            2 => (format!("(abs({left}) + abs({right}))"), |a, b| a.abs() + b.abs()),
            3 => (format!("(-{left} * {right})"), |a, b| -a * b),
            4 => {
                let (test, holds) = self.condition();
                let meaning = move |state: &mut _| if holds(state) { b(state) } else { a(state) };
                return code(format!("mix({left}, {right}, {test})"), meaning);
            }
            5 => {
                let (third, c) = self.atom();
                let meaning = move |state: &mut _| a(state).mul_add(b(state), c(state));
                return code(format!("fma({left}, {right}, {third})"), meaning);
            }
            _ => {
                let (sign, combine) = self.operator();
                (format!("({left} {sign} {right})"), combine)
            }
        };
        code(text, move |state| combine(a(state), b(state)))
    }

    fn assignment(&mut self) -> Code<Flow> {
        let depth = 1 + self.rng.below(2);
        let ((target, cell), (text, value)) = (self.place(), self.expression(depth));
        effect(format!("{target} = {text}"), move |state| {
            let (cell, value) = (cell(state), value(state));
            state.cells[cell] = value;
        })
    }

    /// Some components of a vector, each at most once, and their cells.
    fn swizzle(&mut self, size: usize) -> (String, Vec<usize>) {
        let ((name, first), mut picks) = (self.rng.pick(&VECTORS), vec![0, 1, 2, 3]);
        picks.rotate_left(self.rng.below(4) as usize);
        picks.swap(0, self.rng.below(4) as usize);
        let letters: String = picks[..size].iter().map(|&pick| &"xyzw"[pick..=pick]).collect();
        (format!("{name}.{letters}"), picks[..size].iter().map(|pick| first + pick).collect())
    }

    fn vector_assignment(&mut self) -> Code<Flow> {
        let size = 2 + self.rng.below(3) as usize;
        let [(target, to), (left, a), (right, b)] = [(); 3].map(|()| self.swizzle(size));
        let ((sign, combine), (scalar, factor)) = (self.operator(), self.atom());
        effect(format!("{target} = {left} {sign} ({right} * {scalar});"), move |state| {
            let (factor, old) = (factor(state), state.cells);
            for index in 0..size {
                state.cells[to[index]] = combine(old[a[index]], old[b[index]] * factor);
            }
        })
    }

    fn call(&mut self, callee: Meaning<Flow>) -> Code<Flow> {
        let ((text, argument), (vector, first)) = (self.atom(), self.rng.pick(&VECTORS));
        let turn = self.rng.below(4) as usize;
        let [result, both, out] = [0, 1, 2].map(|index| (turn + index) % 4);
        let [r, b, o] = [result, both, out].map(|cell| CELLS[cell]);
        effect(format!("{r} = callee({text}, {b}, {o}, {vector});"), move |state| {
            let (x, mut outer) = (argument(state), state.cells);
            let (scalars, u) = ([x, outer[both], x, outer[both]], &outer[first..first + 4]);
            state.cells[..SHARED].copy_from_slice(&[&scalars, u, u, &scalars].concat());
            callee(state);
            [outer[both], outer[out], outer[result]] = [1, 2, 3].map(|cell| state.cells[cell]);
            outer[first..first + 4].copy_from_slice(&state.cells[4..8]);
            state.cells[..SHARED].copy_from_slice(&outer[..SHARED]);
        })
    }

    /// A loop of up to three turns. A `for` has arithmetic in its continue block.
    fn repetition(&mut self, size: u32) -> Code<Flow> {
        self.loops += 1;
        let (i, kind) = (format!("i{}", self.loops), self.rng.below(3));
        let ((mut test, mut stops), (step_text, step)) = (self.condition(), self.assignment());
        let leaves_early = kind != 2 || self.demanding;
        if !leaves_early {
            (test, stops) = code("false".into(), |_| false);
        }
        let (inner, body) = self.statements(size, leaves_early);
        let (test, inner) = (format!("{i}++ < 3 && !({test})"), format!("{{ n++;\n{inner}}}"));
        let text = match kind {
            0 => format!("for (int {i} = 0; {test}; {step_text}) {inner}"),
            1 => format!("int {i} = 0; while ({test}) {inner}"),
            _ => format!("int {i} = 1; do {inner} while ({test});"),
        };
        effect(format!("{{ {text} }}"), move |state| {
            for turn in 0..3 {
                if (kind, turn) != (2, 0) && stops(state) {
                    break;
                }
                state.n += 1;
                if body(state) == Flow::Break {
                    break;
                }
                if kind == 0 {
                    step(state);
                }
            }
        })
    }

    fn statement(&mut self, size: u32, in_loop: bool) -> Code<Flow> {
        match (size, self.rng.below(8), self.callee.clone()) {
            (2.., 0..=2, _) => self.repetition(size - 1),
            (2.., 3..=5, _) => {
                let (test, holds) = self.condition();
                let [(yes, a), (no, b)] = [(); 2].map(|()| self.statements(size / 2, in_loop));
                let text = format!("if ({test}) {{\n{yes}}} else {{\n{no}}}");
                code(text, move |state| if holds(state) { a(state) } else { b(state) })
            }
            (2.., ..) => {
                let [(first, a), (second, b), (other, c)] =
                    [(); 3].map(|()| self.statements(size.div_ceil(3), false));
                let cases = format!("case 0: {first} case 1: {second} break; default: {other}");
                effect(format!("switch (n % 3) {{ {cases} }}"), move |state| {
                    let (cases, which) = ([&a, &b, &c], state.n % 3);
                    let taken = &cases[which..=which.max(1)];
                    taken.iter().for_each(|case| _ = case(state));
                })
            }
            (_, 0 | 1, _) if in_loop => {
                let (test, holds) = self.condition();
                let (word, flow) =
                    self.rng.pick(&[("break", Flow::Break), ("continue", Flow::Continue)]);
                let meaning = move |state: &mut _| if holds(state) { flow } else { Flow::Next };
                code(format!("if ({test}) {word};"), meaning)
            }
            (_, 2, Some(callee)) => self.call(callee),
            (_, 3, _) => self.vector_assignment(),
            _ => {
                let (text, meaning) = self.assignment();
                (text + ";", meaning)
            }
        }
    }

    fn statements(&mut self, mut size: u32, in_loop: bool) -> Code<Flow> {
        let (mut text, mut meanings) = (String::new(), Vec::new());
        while size > 0 {
            let share = if self.rng.one_in(3) { 1 + self.rng.below(size.min(6)) } else { 1 };
            let (line, meaning) = self.statement(share, in_loop);
            text += &(line + "\n");
            meanings.push(meaning);
            size -= share;
        }
        code(text, move |state| {
            let mut flows = meanings.iter().map(|meaning| meaning(state));
            flows.find(|&flow| flow != Flow::Next).unwrap_or(Flow::Next)
        })
    }
}
