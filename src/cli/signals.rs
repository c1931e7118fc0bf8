//! Signals, for a run that has a checkpoint to save.

use std::sync::{Arc, atomic::AtomicBool};

use signal_hook::{consts, flag::register};

use crate::error::{Error, Result};

/// A flag that Ctrl-C and SIGTERM set. A second signal does no more than the first, since schedulers often send two.
pub(super) fn stop_flag() -> Result<Arc<AtomicBool>> {
    let stop = Arc::new(AtomicBool::new(false));
    let failed = |error| Error::failed(format!("cannot catch signals: {error}"));
    for signal in [consts::SIGINT, consts::SIGTERM] {
        register(signal, stop.clone()).map_err(failed)?;
    }
    // A write past `ulimit -f` then fails with an error, as on a full disk.
    #[cfg(unix)]
    register(consts::SIGXFSZ, Arc::default()).map_err(failed)?;
    Ok(stop)
}
