#!/usr/bin/env -S run src/*

pub fn last() -> u8 {
    unsafe { *[1u8].as_ptr().add(«1¦0») } //~ out-of-bounds
}
