//! The register that ARM11 and ARMv7 lay out alike.

#![allow(missing_docs, reason = "`register_bitfields!` adds items without docs")]

tock_registers::register_bitfields![u32,
    /// The fields of the main ID register, on ARM11 and ARMv7 alike.
    pub MIDR [
        /// The minor revision.
        Revision OFFSET(0) NUMBITS(4) [],
        /// The part number.
        PartNum OFFSET(4) NUMBITS(12) [],
        /// 0xF on ARM1176, MPCore and ARMv7 alike.
        Architecture OFFSET(16) NUMBITS(4) [],
        /// The major revision.
        Variant OFFSET(20) NUMBITS(4) [],
        /// 0x41 for ARM.
        Implementer OFFSET(24) NUMBITS(8) []
    ]
];
