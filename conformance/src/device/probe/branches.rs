//! Times a loop whose long branch is always taken against the same loop where it never is.

use std::ops::RangeInclusive;
use std::time::Duration;

use rspirv::dr;
use rspirv::spirv::{LoopControl, Op, SelectionControl};
use subnormal_vulkan::{Device, Error};

use crate::device::kernel::{GROUP, IN_BLOCK, KernelBuilder};
use crate::oracle::cases::Rng;
use crate::oracle::operation::Type;

/// Steps of three instructions in the branch: about the length of a guard's exact path.
const BRANCH_STEPS: u32 = 32;
/// The work in a taken run must last this long, so that it stands out from the noise.
const LONG_ENOUGH: Duration = Duration::from_micros(600);
/// The loop's lengths, as powers of two. Lavapipe ends any loop after 65,535 iterations.
const LENGTHS: RangeInclusive<u32> = 6..=15;
/// Other work on the machine only ever adds time, so the least of many short runs is the true one.
const ROUNDS: usize = 16;

/// `do { if ((state | 1) > limit) state = scramble(state); state += ++i; } while (i < iterations)`
fn kernel() -> Result<Vec<u32>, dr::Error> {
    let mut k = KernelBuilder::new(&[]);
    let (uint, boolean) = (k.uint, k.boolean);
    let [iterations, limit, seed] = [0, 1, 2].map(|position| k.input(position, Type::Unsigned(32)));
    let [zero, one, shift] = [0, 1, 15].map(|value| k.word(value));
    let [entry, header, test, branch, join, latch, exit, next_i, next_state] =
        [(); 9].map(|()| k.builder.id());
    let go_to = |k: &mut KernelBuilder, label| {
        k.builder.branch(label).and_then(|()| k.builder.begin_block(Some(label)))
    };

    go_to(&mut k, entry)?;
    go_to(&mut k, header)?;
    let i = k.builder.phi(uint, None, [(zero, entry), (next_i, latch)])?;
    let state = k.builder.phi(uint, None, [(seed, entry), (next_state, latch)])?;
    k.builder.loop_merge(exit, latch, LoopControl::NONE, [])?;
    go_to(&mut k, test)?;
    let odd = k.op(Op::BitwiseOr, uint, &[state, one]);
    let taken = k.op(Op::UGreaterThan, boolean, &[odd, limit]);
    k.builder.selection_merge(join, SelectionControl::DONT_FLATTEN)?;
    k.builder.branch_conditional(taken, branch, join, [])?;

    k.builder.begin_block(Some(branch))?;
    let scrambled = (0..BRANCH_STEPS).fold(state, |x, _| {
        let high = k.op(Op::ShiftRightLogical, uint, &[x, shift]);
        let mixed = k.op(Op::BitwiseXor, uint, &[x, high]);
        k.op(Op::IMul, uint, &[mixed, odd])
    });
    go_to(&mut k, join)?;
    let joined = k.builder.phi(uint, None, [(state, test), (scrambled, branch)])?;
    go_to(&mut k, latch)?;
    k.builder.i_add(uint, Some(next_i), i, one)?;
    k.builder.i_add(uint, Some(next_state), joined, next_i)?;
    let again = k.op(Op::ULessThan, boolean, &[next_i, iterations]);
    k.builder.branch_conditional(again, header, exit, [])?;
    k.builder.begin_block(Some(exit))?;
    Ok(k.finish(&[next_state]))
}

/// Whether a branch that no invocation takes costs less than half as much as one that all take.
pub(super) fn are_skipped(device: &Device) -> Result<bool, Error> {
    let inputs = |iterations, limit| [[iterations, limit, 1]; GROUP];
    let mut job =
        device.prepare(&kernel().expect(IN_BLOCK), &[inputs(1, 0).as_flattened(), &[0; GROUP]])?;
    decide(|iterations, is_taken| {
        let limit = if is_taken { 0 } else { u32::MAX };
        job.write(0).copy_from_slice(inputs(iterations, limit).as_flattened());
        job.dispatch(1)
    })
}

/// The verdict of [`are_skipped`], given a way to time the loop for a number of iterations, with
/// its branch taken or not.
fn decide(mut time: impl FnMut(u32, bool) -> Result<Duration, Error>) -> Result<bool, Error> {
    // Every run pays for a submission and a wait, which can take milliseconds on a discrete GPU.
    // A loop of one turn measures that, and it is taken off each time below.
    let mut latency = Duration::MAX;
    for _ in 0..ROUNDS {
        latency = latency.min(time(1, false)?);
    }
    let (mut rng, mut previous) = (Rng::new(0), None);
    'longer: for iterations in LENGTHS.map(|power| 1 << power) {
        let is_last = iterations == 1 << LENGTHS.end();
        let (mut taken, mut untaken) = (Vec::new(), Vec::new());
        for _ in 0..ROUNDS {
            // A fixed order could fall into step with the scheduler.
            let mut pair = [(&mut taken, true), (&mut untaken, false)];
            pair.rotate_left(rng.below(2) as usize);
            for (times, is_taken) in pair {
                times.push(time(iterations, is_taken)?.saturating_sub(latency));
                times.sort_unstable();
            }
            // A long latency also varies more, so the work must outlast that too.
            if taken[0] < LONG_ENOUGH.max(latency) && !is_last {
                previous = None;
                continue 'longer;
            }
        }
        // One lucky run proves nothing, and a busy spell can outlast a length. So a quarter of the
        // untaken runs must be quick, and two lengths in a row must agree.
        let verdict = untaken[ROUNDS / 4 - 1] < taken[0] / 2;
        if previous.replace(verdict) == Some(verdict) {
            break;
        }
    }
    Ok(previous == Some(true))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_kernel_is_valid() {
        subnormal_testkit::validate(&kernel().unwrap()).unwrap();
    }

    #[test]
    fn the_verdict_does_not_depend_on_the_latency_of_a_submission() {
        let mut rng = Rng::new(1);
        for latency_ns in [20_000, 600_000, 5_000_000] {
            for taken_ns in [100, 400, 3000] {
                for (untaken_ns, skips) in [(taken_ns / 10, true), (taken_ns * 9 / 10, false)] {
                    let made_up = |iterations, is_taken| {
                        let work: u32 = iterations * if is_taken { taken_ns } else { untaken_ns };
                        let noise = rng.below(latency_ns / 2);
                        Ok(Duration::from_nanos((latency_ns + noise + work).into()))
                    };
                    assert_eq!(decide(made_up).unwrap(), skips, "{latency_ns} {taken_ns}");
                }
            }
        }
    }
}
