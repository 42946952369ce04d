"""A Trojan as edits to its host's files."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Design:
    """A host before any edit. `files` are compiled, in order; `lines` has the included files too."""

    top: str
    files: list[str]
    lines: dict[str, dict[int, str]]
    project: str
    secret: list[str] = field(default_factory=list)
    large: bool = False


@dataclass(frozen=True)
class Edit:
    """Puts `text` `after` a line, or in place of a `line` or of its `columns` (a slice, counted from 0).

    Lines and columns are those of the file in the package, whatever the other edits do.
    """

    file: str
    text: str
    after: int | None = None
    line: int | None = None
    columns: list[int] | None = None


@dataclass(frozen=True)
class Trojan:
    description: str
    edits: list[Edit]

    @staticmethod
    def read(path: Path) -> "Trojan":
        table = tomllib.loads(path.read_text())
        return Trojan(table["description"], [Edit(**edit) for edit in table["edit"]])


def apply(sources: dict[str, dict[int, str]], edits: list[Edit]) -> dict[str, list[tuple[str, bool]]]:
    """Each file's new lines, each with whether an edit added or changed it. Blank lines do not count."""
    for edit in edits:
        if (edit.after or edit.line) not in sources[edit.file]:
            raise ValueError(f"{edit.file} has no line {edit.after or edit.line}")
    return {name: apply_to_file(lines, [e for e in edits if e.file == name]) for name, lines in sources.items()}


def apply_to_file(lines: dict[int, str], edits: list[Edit]) -> list[tuple[str, bool]]:
    # From the right, so that an edit does not move the columns of the next.
    replacements = sorted(edits, key=lambda edit: edit.columns or [], reverse=True)
    result = []
    for number, original in lines.items():
        text = original
        for edit in replacements:
            if edit.line == number:
                start, end = edit.columns or (0, len(text))
                text = text[:start] + edit.text + text[end:]
        result += [(part, text != original) for part in text.split("\n")]
        added = [part for edit in edits if edit.after == number for part in edit.text.splitlines()]
        result += [(part, bool(part.strip())) for part in added]
    return result


def edited_ranges(lines: list[tuple[str, bool]]) -> list[list[int]]:
    """The first and last number of each run of edited lines."""
    ranges: list[list[int]] = []
    for number, (_, edited) in enumerate(lines, 1):
        if edited and ranges and ranges[-1][1] == number - 1:
            ranges[-1][1] = number
        elif edited:
            ranges.append([number, number])
    return ranges
