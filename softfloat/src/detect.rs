//! Finding out which extensions of x86-64 the CPU has.

/// Defines a module whose `get()` says whether the CPU has all of the features. It asks only once.
#[cfg(feature = "cpuid")]
macro_rules! features {
    ($module:ident: $($feature:tt),+) => {
        cpufeatures::new!($module, $($feature),+);
    };
}

/// Defines a module whose `get()` says whether the build enables all of the features.
#[cfg(not(feature = "cpuid"))]
macro_rules! features {
    ($module:ident: $($feature:tt),+) => {
        mod $module {
            #[inline(always)]
            pub fn get() -> bool {
                cfg!(all($(target_feature = $feature),+))
            }
        }
    };
}
pub(crate) use features;
