//! Bit-exact IEEE 754 binary32 arithmetic in integers.
#![no_std]
