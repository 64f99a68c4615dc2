//! A thread's stack, and the ways to find its callers in it.

use core::marker::PhantomData;
use core::ops::Range;
use core::ptr;

/// The registers of the code that an interrupt stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    /// The address of the interrupted instruction.
    pub pc: u32,
    /// The link register: `lr` on ARM and PowerPC, and `ra` on MIPS.
    pub lr: u32,
    /// The stack pointer.
    pub sp: u32,
    /// The frame pointer: on ARM `r11`, or `r7` if the code is Thumb; `r31` on PowerPC; `s8` on
    /// MIPS. [`Walk::BackChain`] does not use it.
    pub fp: u32,
}

/// How a sample finds the callers. Each way keeps the link register too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Walk {
    /// Reads no memory, and so finds one caller at most.
    LinkRegister,
    /// Follows PowerPC's back chain, which all compiled code keeps.
    BackChain,
    /// Follows ARM's frame pointers: LLVM's in A32 and Thumb, and gcc's in A32, in any mixture.
    FramePointers,
    /// Copies the top of the stack, for the host to unwind. It needs no frame pointers, so it suits
    /// MIPS and gcc's Thumb code, but its samples are larger.
    Copy,
}

impl Walk {
    /// The back chain on PowerPC, frame pointers on ARM, and elsewhere the link register.
    pub const NATIVE: Self = if cfg!(target_arch = "powerpc") {
        Self::BackChain
    } else if cfg!(target_arch = "arm") {
        Self::FramePointers
    } else {
        Self::LinkRegister
    };
}

/// Why a walk ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ending {
    /// It reached the outermost frame.
    Whole,
    /// It reached the depth limit.
    Deep,
    /// A pointer left the bounds, was misaligned, or did not lead up the stack.
    Broken,
}

/// The memory in which a sample may look for callers, and how it looks.
///
/// No walk reads outside it, whatever the registers and the memory hold.
#[derive(Clone, Copy, Debug)]
pub struct Stack<'a> {
    words: *const u32,
    len: u32,
    /// The address by which the registers know the first word.
    base: u32,
    depth: u16,
    pub(super) walk: Walk,
    memory: PhantomData<&'a [u32]>,
}

impl<'a> Stack<'a> {
    /// No memory: a sample keeps only the link register.
    pub const NONE: Self = Self::of_words(0, &[]).with_walk(Walk::LinkRegister);

    /// The stack between these addresses, for [`Walk::NATIVE`] to a depth of 32.
    ///
    /// # Safety
    /// For `'a`, all of it must be readable, and a read must have no effect.
    #[allow(unsafe_code)]
    #[inline(always)]
    pub unsafe fn new(bounds: Range<usize>) -> Self {
        let start = bounds.start.saturating_add(3) & !3;
        let words = ptr::with_exposed_provenance(start);
        Self::around(start as u32, words, bounds.end.saturating_sub(start) / 4)
    }

    /// A stack whose memory is a slice, which the registers know by the address `base`.
    #[inline(always)]
    pub const fn of_words(base: u32, words: &'a [u32]) -> Self {
        Self::around(base, words.as_ptr(), words.len())
    }

    #[inline(always)]
    const fn around(base: u32, words: *const u32, len: usize) -> Self {
        // It ends within the address space, so no offset into it wraps.
        let most = (u32::MAX - base) / 4;
        Self {
            words,
            len: if len < most as usize {
                len as u32
            } else {
                most
            },
            base,
            depth: 32,
            walk: Walk::NATIVE,
            memory: PhantomData,
        }
    }

    /// Sets how to find the callers.
    #[must_use]
    #[inline(always)]
    pub const fn with_walk(self, walk: Walk) -> Self {
        Self { walk, ..self }
    }

    /// Sets the most frames to follow, or for [`Walk::Copy`] the most words to copy.
    #[must_use]
    #[inline(always)]
    pub const fn with_depth(self, depth: u16) -> Self {
        Self { depth, ..self }
    }

    #[inline(always)]
    fn end(&self) -> u32 {
        self.base + 4 * self.len
    }

    #[allow(unsafe_code)]
    #[inline(always)]
    fn read(&self, address: u32) -> Option<u32> {
        // A misaligned offset turns into an index that is too large.
        let index = address.wrapping_sub(self.base).rotate_right(2);
        // SAFETY: the word is within what the constructor was given.
        (index < self.len).then(|| unsafe { self.words.add(index as usize).read_volatile() })
    }

    /// Gives `keep` the words that docs/log-format.md lists for this walk. `None` if it refuses one.
    #[inline(always)]
    pub(super) fn walk(
        &self,
        registers: &Registers,
        mut keep: impl FnMut(u32) -> Option<()>,
    ) -> Option<Ending> {
        let &Registers { lr, sp, fp, .. } = registers;
        keep(lr)?;
        match self.walk {
            Walk::LinkRegister => Some(Ending::Deep),
            Walk::BackChain => self.follow_back_chain(sp, keep),
            Walk::FramePointers => {
                keep(fp.wrapping_sub(sp))?;
                self.follow_frame_pointers(sp, fp, keep)
            }
            Walk::Copy => {
                keep(sp)?;
                keep(fp)?;
                self.copy(sp, keep)
            }
        }
    }

    /// A frame starts with its caller's frame, and then the word where its callee saves `lr`.
    #[inline(always)]
    fn follow_back_chain(
        &self,
        mut frame: u32,
        mut keep: impl FnMut(u32) -> Option<()>,
    ) -> Option<Ending> {
        for _ in 0..self.depth {
            let Some((next, link)) = self.read(frame).zip(self.read(frame.wrapping_add(4))) else {
                return Some(Ending::Broken);
            };
            keep(link)?;
            // Systems end the chain with 0, or with all ones.
            if matches!(next, 0 | u32::MAX) || next == self.end() {
                return Some(Ending::Whole);
            }
            if next <= frame {
                return Some(Ending::Broken);
            }
            frame = next;
        }
        Some(Ending::Deep)
    }

    /// A record is the caller's frame pointer and then `lr`. LLVM points at its first word, and gcc
    /// at its second. Only the first leads further up the stack, which tells the two apart.
    #[inline(always)]
    fn follow_frame_pointers(
        &self,
        mut lowest: u32,
        mut frame: u32,
        mut keep: impl FnMut(u32) -> Option<()>,
    ) -> Option<Ending> {
        for _ in 0..self.depth {
            let Some(word) = self.read(frame).filter(|_| frame >= lowest) else {
                return Some(if frame == 0 {
                    Ending::Whole
                } else {
                    Ending::Broken
                });
            };
            let is_llvm = (word > frame && word < self.end()) || word == 0;
            let beside = if is_llvm {
                frame + 4
            } else {
                frame.wrapping_sub(4)
            };
            let Some(other) = self.read(beside) else {
                return Some(Ending::Broken);
            };
            let (next, link) = if is_llvm {
                (word, other)
            } else {
                (other, word)
            };
            keep(link)?;
            (lowest, frame) = (frame + 4, next);
        }
        Some(match frame {
            0 => Ending::Whole,
            _ => Ending::Deep,
        })
    }

    #[inline(always)]
    fn copy(&self, mut address: u32, mut keep: impl FnMut(u32) -> Option<()>) -> Option<Ending> {
        for _ in 0..self.depth {
            match self.read(address) {
                Some(word) => keep(word)?,
                None if address == self.end() => break,
                None => return Some(Ending::Broken),
            }
            address += 4;
        }
        Some(match address == self.end() {
            true => Ending::Whole,
            false => Ending::Deep,
        })
    }
}
