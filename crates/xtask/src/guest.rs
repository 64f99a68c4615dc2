//! The boards on which an example is the first process under a Debian kernel.

use crate::board::Board;

/// A Linux system on QEMU's `virt` machine.
#[derive(Debug)]
pub struct Guest {
    pub board: Board,
    /// The board that has the same core, and our own driver.
    pub bare_metal: Board,
    /// QEMU's names for the architecture and the processor.
    pub architecture: &'static str,
    pub cpu: &'static str,
    /// The compiler that links its programs.
    pub gcc: &'static str,
    /// Debian's name for the architecture, and for the kernel's file.
    pub debian: &'static str,
    pub kernel: &'static str,
    /// The counters' name in the device tree, where QEMU leaves them out of it.
    pub missing_node: Option<&'static str>,
}

impl Guest {
    pub const ALL: &[Self] = &[
        Self {
            board: Board::LinuxA7,
            bare_metal: Board::VirtA7,
            architecture: "arm",
            cpu: "cortex-a7",
            gcc: "arm-linux-gnueabihf-gcc",
            debian: "armhf",
            kernel: "vmlinuz",
            missing_node: Some("arm,cortex-a7-pmu"),
        },
        Self {
            board: Board::LinuxA53,
            bare_metal: Board::VirtA53,
            architecture: "aarch64",
            cpu: "cortex-a53",
            gcc: "aarch64-linux-gnu-gcc",
            debian: "arm64",
            kernel: "linux",
            missing_node: None,
        },
    ];

    pub fn of(board: Board) -> Option<&'static Self> {
        Self::ALL.iter().find(|guest| guest.board == board)
    }
}
