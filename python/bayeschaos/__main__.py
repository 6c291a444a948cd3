import sys

from bayeschaos.cli import main

sys.exit(main())
