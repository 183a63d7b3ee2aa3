import gc
import sys

# A workflow starts this for each of hundreds of jobs. The collector's passes over the modules, while torch is imported
# and again at the exit, would take a third of a short job's time.
gc.set_threshold(20_000)

from docfuse.cli.main import main  # noqa: E402

status = main()
gc.freeze()
sys.exit(status)
