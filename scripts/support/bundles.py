"""Joins sources into one file for clang-tidy, which spends most of a small one on its headers."""

import re
import shutil
from pathlib import Path

# clang-format starts whatever is declared in a namespace at the margin, and indents the rest.
DECLARATION = re.compile(
    r"^(?:(?:struct|class|enum|enum class) (\w+)|[\w\[][\w:<>,*& \[\]]* (\w+)(?:[({\[;]| =))",
    re.MULTILINE,
)
# A macro, or an alias such as `using vector = pivlet::vector<double, 3>`, would reach the others.
REDEFINITION = re.compile(r"^(#define|#undef|using (\w+) = \w+::\2\b)", re.MULTILINE)


def can_be_joined(source: Path) -> bool:
    return REDEFINITION.search(source.read_text()) is None


def declared_names(source: Path) -> set[str]:
    return {match[1] or match[2] for match in DECLARATION.finditer(source.read_text())}


def split_by_names(sources: list[Path]) -> list[list[Path]]:
    """Puts each source into the first bundle that declares none of its names."""
    bundles: list[tuple[list[Path], set[str]]] = []
    for source in sources:
        names = declared_names(source)
        for members, taken in bundles:
            if taken.isdisjoint(names):
                members.append(source)
                taken.update(names)
                break
        else:
            bundles.append(([source], names))
    return [members for members, _ in bundles]


def write(sources: list[Path], root: Path, scratch: Path) -> Path:
    """Writes the bundle under `scratch`, with the same .clang-tidy files above it as the sources.

    They are copied and not included, since some checks look only at the main file.
    """
    place = sources[0].relative_to(root)
    (scratch / place).parent.mkdir(parents=True, exist_ok=True)
    for settings in (folder / ".clang-tidy" for folder in place.parents):
        if (root / settings).exists():
            shutil.copy(root / settings, scratch / settings)
    # After any #undef, readability-duplicate-include forgets the headers that it has seen.
    text = "#undef PIVLET_NEXT_SOURCE\n".join(source.read_text() for source in sources)
    (scratch / place).write_text(text)
    return scratch / place
