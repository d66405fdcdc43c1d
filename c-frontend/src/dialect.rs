//! Works out the target and the language version from what the compiler predefines.

use rucc_session::Std;
use rucc_target::{Arch, Env, Os, TargetInfo, Triple};

use crate::source_map::Macros;

#[derive(Clone)]
pub struct Dialect {
    pub target: TargetInfo,
    pub std: Std,
    pub gnu: bool,
    pub gnu_inline: bool,
    pub short_enums: bool,
    pub ms_extensions: bool,
    /// Whether signed overflow is defined.
    pub wraps_signed: bool,
    /// Whether a division with no result stops the program. Other processors make one up.
    pub division_traps: bool,
    /// Whether the processor may fail a weak compare-and-exchange that finds what it expects.
    pub exchange_may_fail: bool,
}

impl Dialect {
    pub fn detect(macros: &Macros, flags: &[String]) -> Result<Dialect, String> {
        let has = |name: &str| macros.contains_key(name.as_bytes());
        let number = |name: &str| -> Option<u32> {
            let value = &macros.get(name.as_bytes())?.predefined;
            value.trim_end_matches('L').parse().ok()
        };
        let has_flag = |name: &str| flags.iter().any(|flag| flag.starts_with(name));
        for flag in ["-fpack-struct", "-malign-double", "-mms-bitfields", "-mlong-double"] {
            if has_flag(flag) {
                return Err(format!("`{flag}` changes layouts, which is not modelled"));
            }
        }
        let architectures = [
            ("__x86_64__", Arch::X86_64),
            ("__i386__", Arch::X86),
            ("__aarch64__", Arch::Aarch64),
            ("__riscv", Arch::Riscv64),
            ("__wasm32__", Arch::Wasm32),
        ];
        let arch = architectures.into_iter().find(|(name, _)| has(name)).map(|(_, arch)| arch);
        let arch = arch.filter(|arch| {
            number("__SIZEOF_POINTER__") == Some(arch.pointer_width() / 8) && !has("__AARCH64EB__")
        });
        let arch = arch.ok_or("its target's layouts are not known")?;
        let (os, env) = match () {
            () if has("__APPLE__") => (Os::Darwin, Env::None),
            () if has("__MINGW32__") => (Os::Windows, Env::Gnu),
            () if has("_WIN32") => (Os::Windows, Env::Msvc),
            () if arch.is_wasm() => (Os::None, Env::None),
            () => (Os::Linux, Env::Gnu),
        };
        if !Triple::pairs(arch, os) {
            return Err("its target's layouts are not known".into());
        }
        let mut target = TargetInfo::new(Triple::new(arch, os, env));
        target.char_is_signed = !has("__CHAR_UNSIGNED__");
        target.wchar_width = number("__SIZEOF_WCHAR_T__").map_or(target.wchar_width, |n| n * 8);
        let is_risc = matches!(arch, Arch::Aarch64 | Arch::Riscv64);
        Ok(Dialect {
            target,
            std: match number("__STDC_VERSION__").unwrap_or(0) {
                ..199901 => Std::C89,
                199901..201112 => Std::C99,
                201112..201710 => Std::C11,
                // Compilers that give a draft's number still take `bool` and `f()` the old way.
                201710..202311 => Std::C17,
                _ => Std::C23,
            },
            gnu: !has("__STRICT_ANSI__"),
            gnu_inline: has("__GNUC_GNU_INLINE__"),
            short_enums: has_flag("-fshort-enums"),
            ms_extensions: has_flag("-fms-extensions"),
            wraps_signed: has_flag("-fwrapv") || has_flag("-fno-strict-overflow"),
            division_traps: !is_risc,
            exchange_may_fail: is_risc,
        })
    }

    /// The dialect of the models.
    pub fn plain(target: TargetInfo) -> Dialect {
        Dialect {
            target,
            std: Std::C17,
            gnu: true,
            gnu_inline: false,
            short_enums: false,
            ms_extensions: false,
            wraps_signed: true,
            division_traps: true,
            exchange_may_fail: false,
        }
    }
}

/// A target for the models when there is no C to take one from.
pub fn target_with_pointer_size(size: u8) -> Option<TargetInfo> {
    let arch = [Arch::X86_64, Arch::X86].into_iter();
    let mut arch = arch.filter(|arch| arch.pointer_width() == u32::from(size) * 8);
    arch.next().map(|arch| TargetInfo::new(Triple::new(arch, Os::Linux, Env::Gnu)))
}
