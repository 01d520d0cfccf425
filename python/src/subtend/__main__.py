"""``python -m subtend`` is the command line, from the binary that the package carries."""

import os
import subprocess
import sys

from subtend._process import PROGRAM

if __name__ == "__main__":
    if os.name == "nt":  # where exec would return to the prompt at once
        sys.exit(subprocess.call([PROGRAM, *sys.argv[1:]]))
    os.execv(PROGRAM, ["subtend", *sys.argv[1:]])
