"""The `proofdesk` command. Puts the project's folders on the path, then hands over to the command line."""

import gc
import sys
from pathlib import Path


def main() -> None:
    # At the default of 700, the collector takes a fifth of a start and a tenth of an import, and finds next to nothing.
    gc.set_threshold(50_000)
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    import cli

    sys.exit(cli.main())


if __name__ == "__main__":
    main()
