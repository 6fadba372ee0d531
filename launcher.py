"""The `proofdesk` command. Puts the project's folders on the path, then hands over to the command line."""

import sys
from pathlib import Path


def main() -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parent))
    import cli

    sys.exit(cli.main())


if __name__ == "__main__":
    main()
