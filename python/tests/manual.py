"""The Python examples of README.md and docs/*.md, which test_manual.py runs.

The convention for a page is this:

- Its ```python blocks, in order, are one program. That runs in a new interpreter and an empty
  folder, with nothing imported or defined for it, as it would for a reader who pasted them.
- Each `print` starts a line, and the comment on that line is what it prints:
  `print(x.shape)  # (8, 64)`. In the comment, `...` stands for any text.
- No block is exempt. A signature or a fragment belongs in the text, or in a docstring.
"""

import re
import textwrap
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]

_BLOCK = re.compile(r"^ *```python\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
_PRINT = re.compile(r"^ *print\(.*?  # (.*)$", re.MULTILINE)


def program_of(text):
    """A page's blocks, each at its own line, so that a traceback's numbers are the page's."""
    program = ""
    for block in _BLOCK.finditer(text):
        lines_before = text.count("\n", 0, block.start(1))
        program += "\n" * (lines_before - program.count("\n"))
        program += textwrap.dedent(block[1])
    return program


def shown_output(program):
    return "".join(f"{comment}\n" for comment in _PRINT.findall(program))


def python_left_out(text):
    """The lines that look like the start of a Python example, and are in no block that runs."""
    rest = _BLOCK.sub("", text)
    other_label = r"(?:```|~~~) *(?i:i?py).*"
    statement = r"(?:>>> |import (?:numpy|dlfft)|(?:\w+ = )?dlfft\.\w+\().*"
    return re.findall(rf"^ *({other_label}|{statement})$", rest, re.MULTILINE)
