//! The simulation of shader.comp, line for line, on the CPU.

use std::array::from_fn;

use subnormal::F32;
use subnormal::shader::{dot, length, normalize, reflect};

const STEPS: usize = 64;
const DT: F32 = f(0.25);
const GRAVITY: F32 = f(9.8125);

/// The numbers in a projectile's state.
pub const STATE: usize = 7;

const fn f(x: f32) -> F32 {
    F32::from_f32(x)
}

/// The angles and the speed of each of `count` launches.
pub fn launches(count: u32) -> Vec<[F32; 3]> {
    let fraction = |n: u32, period: u32| F32::from_u32(n % period) / F32::from_u32(period);
    let launch = |n| {
        [fraction(n, 127) * f(6.25), fraction(n, 61) * f(1.5), f(20.0) + fraction(n, 17) * f(80.0)]
    };
    (0..count).map(launch).collect()
}

/// A projectile's position, velocity and heat after the last step.
pub fn simulate([azimuth, elevation, speed]: [F32; 3]) -> [F32; STATE] {
    let mut position = [f(0.0), f(2.0), f(0.0)];
    let level = elevation.cos();
    let mut velocity =
        [azimuth.cos() * level, elevation.sin(), azimuth.sin() * level].map(|x| x * speed);
    let mut heat = F32::ONE;

    for _ in 0..STEPS {
        let waves = [position[0], position[2]].map(|x| (x * f(0.25)).sin());
        let wind = [position[1].tanh() * f(4.0), F32::ZERO, waves[0]];
        let airflow: [F32; 3] = from_fn(|i| wind[i] - velocity[i]);
        let density = (position[1] * f(-0.0078125)).exp();
        let drag = density * length(airflow).powf(f(0.875)) * f(0.015625);
        let gravity = [F32::ZERO, GRAVITY, F32::ZERO];
        velocity = from_fn(|i| velocity[i] + (airflow[i] * drag - gravity[i]) * DT);
        position = from_fn(|i| position[i] + velocity[i] * DT);

        let normal = normalize([waves[0], f(4.0), waves[1]]);
        if position[1] < F32::ZERO && dot(velocity, normal) < F32::ZERO {
            velocity = reflect(velocity, normal);
        }
        heat *= f(0.21875);
    }

    let ([x, y, z], [u, v, w]) = (position, velocity);
    [x, y, z, u, v, w, heat]
}
