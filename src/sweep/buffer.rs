//! Memory for state vectors, taken straight from the system so that it is aligned and starts as zeros.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

use bytemuck::Pod;
use memmap2::MmapMut;

use crate::error::{Error, Result};
use crate::platform::{lock, show_bytes};

/// Words that start as zeros on a page boundary. A failed allocation is an error, not an abort.
pub(crate) struct Buffer<W> {
    /// It is `None` only while the buffer is being dropped.
    memory: Option<MmapMut>,
    /// The memory goes back to this pool, if the buffer came from one.
    home: Option<BufferPool>,
    words: PhantomData<W>,
}

impl<W: Pod> Buffer<W> {
    pub(crate) fn zeroed(words: usize) -> Result<Self> {
        let bytes = words.saturating_mul(size_of::<W>());
        let memory = MmapMut::map_anon(bytes).map_err(|error| {
            Error::too_large(format!(
                "the system refused {} of memory ({error}): try a smaller --memory",
                show_bytes(bytes as f64)
            ))
        })?;
        // Large pages spare the address translation of scattered reads. They are a hint, so a refusal changes nothing.
        #[cfg(target_os = "linux")]
        if bytes >= 1 << 21 {
            let _ = memory.advise(memmap2::Advice::HugePage);
        }
        Ok(Self { memory: Some(memory), home: None, words: PhantomData })
    }
}

/// Keeps the buffers of one pass for the next, since fresh memory from the system costs as much as a row.
#[derive(Clone, Default)]
pub(crate) struct BufferPool(Arc<Mutex<Vec<MmapMut>>>);

impl BufferPool {
    /// Returns a buffer whose words may hold anything. If none of that size is kept, the others are freed first.
    pub(crate) fn take<W: Pod>(&self, words: usize) -> Result<Buffer<W>> {
        let mut kept = lock(&self.0);
        let memory = match kept.iter().rposition(|memory| memory.len() == words.saturating_mul(size_of::<W>())) {
            Some(index) => Some(kept.remove(index)),
            None => {
                kept.clear();
                Buffer::<W>::zeroed(words)?.memory.take()
            }
        };
        Ok(Buffer { memory, home: Some(self.clone()), words: PhantomData })
    }
}

impl<W> Drop for Buffer<W> {
    fn drop(&mut self) {
        if let Some(BufferPool(kept)) = &self.home {
            lock(kept).extend(self.memory.take());
        }
    }
}

impl<W: Pod> Deref for Buffer<W> {
    type Target = [W];

    fn deref(&self) -> &[W] {
        bytemuck::try_cast_slice(self.memory.as_deref().unwrap_or_default()).unwrap_or_default()
    }
}

impl<W: Pod> DerefMut for Buffer<W> {
    fn deref_mut(&mut self) -> &mut [W] {
        bytemuck::try_cast_slice_mut(self.memory.as_deref_mut().unwrap_or_default()).unwrap_or_default()
    }
}
