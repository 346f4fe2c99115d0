"""Every benchmark, each in a process of its own. Run: python benchmarks [NAME ...]"""

import subprocess
import sys
from pathlib import Path

scripts = sorted(Path(__file__).parent.glob("[a-z]*.py"))
failed = False
for script in scripts:
    if script.stem != "timing" and script.stem in (sys.argv[1:] or [script.stem]):
        print(f"== {script.stem}", flush=True)
        failed |= bool(subprocess.run([sys.executable, script], check=False).returncode)
sys.exit(failed)
