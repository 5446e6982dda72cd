"""Run a page's code as a reader would: `python -P tests/pages.py PAGE`, in an empty folder."""

import re
import subprocess
import sys
from pathlib import Path


def manual(root):
    """The README and the pages under docs/."""
    return [root / "README.md", *sorted((root / "docs").rglob("*.md"))]


def blocks(page):
    """The language and the text of each block of Python or shell, in order."""
    return re.findall(r"^```(python|sh)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


def only_blocks(page):
    """The page without its prose."""
    return "".join(f"```{language}\n{text}```\n" for language, text in blocks(page))


def run(page):
    names = {"__name__": __name__}
    for language, text in blocks(page):
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        else:
            sys.stdout.flush()
            subprocess.run(["sh", "-ec", text], check=True)


if __name__ == "__main__":
    run(Path(sys.argv[1]))
