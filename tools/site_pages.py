"""A MkDocs hook that brings into the site whatever the manual links to outside docs/.

The README and the changelog become pages, and so does each linked source file or folder.
"""

import os
import re
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
ROOT_PAGES = {ROOT / "README.md": "index.md", ROOT / "CHANGELOG.md": "changelog.md"}
RELATIVE_LINK = re.compile(r"(?<=\]\()[^()#:\s]+(?=[#)])")
SOURCE_PATTERNS = ("*.py", "*.sh", "*.toml", "*.yaml", "agent.json")
UNSEARCHED = "---\nsearch:\n  exclude: true\n---\n"


def place_in_site(path: Path) -> str:
    if path.is_relative_to(DOCS):
        return path.relative_to(DOCS).as_posix()
    return ROOT_PAGES.get(path, f"source/{path.relative_to(ROOT).as_posix()}.md")


def markdown_of(path: Path) -> str:
    """A page's own text, a file's contents, or a folder's list of source files."""
    if path.suffix == ".md":
        return path.read_text(encoding="utf-8")
    title = f"{UNSEARCHED}# `{path.relative_to(ROOT).as_posix()}`\n\n"
    if path.is_file():
        return f"{title}````{path.suffix[1:]}\n{path.read_text(encoding='utf-8')}\n````\n"
    found = sorted(own for pattern in SOURCE_PATTERNS for own in path.rglob(pattern))
    names = [own.relative_to(path).as_posix() for own in found]
    return title + "".join(f"- [`{name}`]({path.name}/{name})\n" for name in names)


def on_files(files: Files, config: MkDocsConfig) -> Files:
    pages = [*ROOT_PAGES, *DOCS.glob("*.md")]
    for page in pages:  # the list grows as links lead to more
        place, text = place_in_site(page), markdown_of(page)

        def relink(link: re.Match[str], page: Path = page, place: str = place) -> str:
            target = (page.parent / link[0]).resolve()
            if not target.exists():  # a dead link, which MkDocs reports, or code such as a[0](b)
                return link[0]
            if not target.is_relative_to(DOCS) and target not in pages:
                pages.append(target)
            return Path(os.path.relpath(place_in_site(target), Path(place).parent)).as_posix()

        if page.suffix == ".md" or page.is_dir():
            text = RELATIVE_LINK.sub(relink, text)
        if page.is_relative_to(DOCS):
            files.src_uris[place].content_string = text
        else:
            files.append(File.generated(config, place, content=text))
    return files
