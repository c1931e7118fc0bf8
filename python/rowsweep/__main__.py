"""The `rowsweep` command."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would only take note of Ctrl-C until the engine is done.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(["rowsweep", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
