"""`python -m dafny_binding` is `dafny-binding`."""

import sys

from dafny_binding.cli import main

if __name__ == "__main__":
    sys.exit(main())
