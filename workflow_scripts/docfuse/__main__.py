"""What `docfuse` and `python -m docfuse` run."""

import gc
import sys


def command() -> int:
    # The collector's passes over the modules, while torch is imported and again at the exit, would take a third of a
    # short run's time. A workflow starts hundreds of those.
    gc.set_threshold(20_000)
    from docfuse.cli.main import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(command())
