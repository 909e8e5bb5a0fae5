import sys

from endless_hero.cli import main

sys.exit(main())
