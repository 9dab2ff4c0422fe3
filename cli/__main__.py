"""`python -m bidzoo.cli`, for when the `bidzoo` script is not on the path."""

import sys

from bidzoo.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
