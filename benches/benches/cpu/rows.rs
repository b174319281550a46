//! Turns a line that describes an operation into its rows of the table.

use std::hint::black_box;

use subnormal::batch::{self, Batch, Level};
use subnormal::{Arch, Env};
use subnormal_benches::{Row, Table};

use crate::mixes::Mix;

/// The rows of one interface, which share their columns and so are printed together.
pub struct Section<'a> {
    pub table: &'a mut Table,
    pub interface: &'static str,
}

impl Section<'_> {
    pub fn row(&mut self, interface: &str, name: &str, mix: Mix) -> Option<Row<'_>> {
        (interface == self.interface).then_some(())?;
        self.table.row(&format!("{interface}/{name}"), mix.cases())
    }
}

/// Adds a column for each level, without and with an environment.
pub fn with_levels<'a, R: Clone + Default + 'a>(
    mut row: Row<'a>,
    cases: usize,
    call: impl Fn(&mut Batch, &mut [R]) + Copy + 'a,
) -> Row<'a> {
    for in_env in [false, true] {
        for level in Level::available() {
            let mut out = vec![R::default(); cases];
            let name = format!("{level:?}{}", if in_env { " with Env" } else { "" });
            row = row.ours(&name, move || {
                let mut env = black_box(Env::new(Arch::X86));
                let mut batch =
                    if in_env { batch::with(&mut env).on(level) } else { batch::on(level) };
                call(&mut batch, black_box(&mut out));
                env
            });
        }
    }
    row
}

/// Times one operation on every mix. After its method come the ways to compute it, all optional.
/// Operands named `a`, `b` and `c` are of the type `$F`.
macro_rules! time {
    ($table:ident, $prefix:literal, $F:ident; $($operation:ident($($x:ident),+) $([$batch:ident])? $method:ident
        $(, ours: $ours:expr)? $(, sys: $sys:expr)? $(, soft: $soft:expr)? $(, ap: $ap:expr)?;)*) => {$(
        for (name, mix) in Mix::ALL {
            let name = format!("{}{}/{name}", $prefix, stringify!($method));
            time!(@rows $table, $F, name, mix, Operation::$operation, $method, [$($batch)?], ($($x),+),
                [$($ours)?], [$($sys)?], [$($soft)?], [$($ap)?]);
        }
    )*};
    (@rows $table:ident, $F:ident, $name:ident, $mix:ident, $operation:expr, $method:ident, $batch:tt, $x:tt,
        [$($ours:expr)?], $sys:tt, $soft:tt, $ap:tt) => {
        let operands = std::cell::LazyCell::new(|| time!(@operands $F, $x, $operation, $mix));
        // Written first, because it settles the operands' types for all that follows.
        let in_env = || operands.each(Env::new(Arch::X86), time!(@env $method $x));
        if let Some(row) = $table.row("scalar", &$name, $mix) {
            let row = time!(@peers row, operands, $x, $sys, $soft, $ap);
            $(let row = row.ours(stringify!($F), operands.each((), time!(@closure $x $ours)));)?
            row.ours("Env", in_env()).run();
        }
        time!(@batch $batch $table, $name, $mix, operands, $method, $x, $x, $sys, $soft, $ap);
    };
    (@batch [] $($rest:tt)*) => {};
    (@batch [batch] $table:ident, $name:ident, $mix:ident, $operands:ident, $method:ident,
        ($($each:ident),+), $x:tt, $sys:tt, $soft:tt, $ap:tt) => {
        let row = $table.row("batch", &$name, $mix);
        if let Some(row) = row.filter(|_| $mix != Mix::Chain) {
            let row = time!(@peers row, $operands, $x, $sys, $soft, $ap);
            let ($($each,)+ ..) = &$operands.columns;
            with_levels(row, $mix.cases(), |batch, out| batch.$method($($each,)+ out)).run();
        }
    };
    (@peers $row:ident, $operands:ident, $x:tt, [$($sys:expr)?], [$($soft:expr)?], [$($ap:expr)?]) => {{
        let row = $row;
        $(
            #[cfg(all(target_arch = "x86_64", target_os = "linux"))]
            let row = {
                use softfloat_sys::*;
                // SAFETY: Berkeley's functions take and return plain values, and its state is
                // thread-local.
                row.peer("softfloat-sys", $operands.each((), time!(@closure $x unsafe { $sys })))
            };
        )?
        $(let row = row.peer("softfloat", $operands.each((), time!(@closure $x $soft)));)?
        $(let row = row.peer("rustc_apfloat", $operands.each((), time!(@closure $x $ap)));)?
        row
    }};
    (@operands $F:ident, (n), $($argument:expr),+) => { Operands::<_, $F>::new::<$F>($($argument),+) };
    (@operands $F:ident, (v), $($argument:expr),+) => { Operands::<_, $F>::new::<$F>($($argument),+) };
    (@operands $F:ident, (a, n), $($argument:expr),+) => { Operands::<$F, i32>::new::<$F>($($argument),+) };
    (@operands $F:ident, $x:tt, $($argument:expr),+) => { Operands::<$F, $F>::new::<$F>($($argument),+) };
    (@env $method:ident ($a:ident)) => { |env, a, _, _| env.$method(a) };
    (@env $method:ident ($a:ident, $b:ident)) => { |env, a, b, _| env.$method(a, b) };
    (@env $method:ident $x:tt) => { |env, a, b, c| env.$method(a, b, c) };
    (@closure ($a:ident) $body:expr) => { |_, $a, _, _| $body };
    (@closure ($a:ident, $b:ident) $body:expr) => { |_, $a, $b, _| $body };
    (@closure ($a:ident, $b:ident, $c:ident) $body:expr) => { |_, $a, $b, $c| $body };
}
