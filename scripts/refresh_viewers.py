"""Copy Mirador and OpenSeadragon, with their licences, from their npm packages into the server's static files.

Change a version below and run `python scripts/refresh_viewers.py`. Only this needs npm.
"""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

BUNDLES = {
    "mirador": ("4.0.0", "dist/mirador.min.js"),
    "openseadragon": ("6.1.1", "build/openseadragon/openseadragon.min.js"),
}
VENDOR = Path(__file__).parent.parent / "iiifwr/server/static/vendor"


def refresh(name: str, version: str, bundle: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix", scratch]
        subprocess.run([*install, f"{name}@{version}"], check=True)
        modules, target = Path(scratch, "node_modules"), VENDOR / name
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir(parents=True)
        shutil.copy(modules / name / bundle, target)
        notices = [notice(modules / package) for package in [name, *bundled(modules / name / f"{bundle}.map")]]
        heading = f"{Path(bundle).name} is unchanged from the npm package {name} {version}. It holds:\n"
        (target / "LICENSES.txt").write_text("\n".join([heading, *notices]), encoding="utf-8")


def bundled(source_map: Path) -> list[str]:
    """The other packages whose code is in a bundle."""
    sources = json.loads(source_map.read_text(encoding="utf-8"))["sources"]
    return sorted({found[1] for path in sources if (found := re.search(r".*node_modules/((@[^/]+/)?[^/]+)", path))})


def notice(package: Path) -> str:
    about = json.loads((package / "package.json").read_text(encoding="utf-8"))
    files = sorted(path for path in package.iterdir() if re.match("licen[cs]e|notice", path.name, re.IGNORECASE))
    texts = [path.read_text(encoding="utf-8").strip() for path in files]
    return "\n\n".join([f"==== {about['name']} ({about.get('license', 'see below')}) ====", *texts]) + "\n"


if __name__ == "__main__":
    for name, (version, bundle) in BUNDLES.items():
        refresh(name, version, bundle)
