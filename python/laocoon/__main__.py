"""The command line: `laocoon`, or `python -m laocoon`."""

import signal
import sys

from . import _core


def main() -> None:
    # The command line answers Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.exit(_core.main(["laocoon", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
