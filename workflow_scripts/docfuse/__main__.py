import sys

from docfuse.cli.main import main

sys.exit(main())
