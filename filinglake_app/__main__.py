"""`python -m filinglake_app` is the `filinglake` command."""

import sys

from filinglake_app.cli import main

if __name__ == "__main__":
    sys.exit(main())
