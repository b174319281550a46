//! A C library with the interface of Berkeley SoftFloat 3, for binary16, bfloat16, binary32 and binary64.
//!
//! The products are the libraries that the script `install` builds, and `include/softfloat.h`. Rust
//! programs should use the `subnormal` crate instead.

#![no_std]

mod functions;
mod state;

#[cfg(feature = "standalone")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn abort() -> !;
    }
    abort()
}
