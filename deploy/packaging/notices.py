"""Prints the licences of all that the named crates are built from: `notices.py CRATE...`."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

LICENCE_NAMES = ("license", "licence", "copying", "copyright", "notice")


def cargo(*arguments: str) -> str:
    """What a cargo command prints."""
    return subprocess.check_output(["cargo", *arguments, "--locked"], text=True)


def built_from(crates: list[str]) -> set[str]:
    """As `NAME vVERSION`. Build dependencies count, since Lua's source is one."""
    packages = [f"--package={crate}" for crate in crates]
    tree = cargo("tree", *packages, "--edges=normal,build,no-proc-macro", "--prefix=none")
    return {" ".join(line.split()[:2]) for line in tree.splitlines()}


def licence_texts(folder: Path) -> set[str]:
    """Those of a crate, and of any C library inside it."""
    files = [file for file in folder.rglob("*") if file.name.lower().startswith(LICENCE_NAMES)]
    return {file.read_text("utf-8", "replace").strip() for file in files if file.is_file()}


def main() -> None:
    """Prints each text once, after the crates that have it."""
    wanted = built_from(sys.argv[1:])
    metadata = cargo("metadata", "--format-version=1", "--filter-platform=host-tuple")
    crates_by_text = defaultdict(list)
    for package in json.loads(metadata)["packages"]:
        name = f"{package['name']} v{package['version']}"
        if package["source"] and name in wanted:
            terms = f"{package['license']}; see {package['repository']}"
            for text in sorted(licence_texts(Path(package["manifest_path"]).parent)) or [terms]:
                crates_by_text[text].append(name)
    for text, crates in crates_by_text.items():
        sys.stdout.buffer.write(f"{'=' * 80}\n{', '.join(crates)}\n\n{text}\n\n".encode())


if __name__ == "__main__":
    main()
