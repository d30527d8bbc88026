"""`preview`, `import` and `export` as whole processes. The peer is the `anki` package importing the same file.

Name sizes to run only those, as in `python -m benchmarks.transfers small`.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.anki_file import write_collection
from benchmarks.decks import write_word_list
from benchmarks.harness import process, race, report
from benchmarks.store import NewDatabase, databases

SIZES = {"small": 200, "usual": 10_000, "ten-times": 100_000}  # cards, with ten reviews each


def once(work: str, *arguments: object) -> None:
    report(f"  {work}", *race(process("-m", "ebbtide", *arguments), seconds=0, rounds=1))


def importing(package: Path, kinds: dict[str, NewDatabase], rounds: int) -> dict[str, str]:
    """Race the import into each kind of database with Anki's, and return the databases that were filled last."""
    filled = {}

    def into(kind: str) -> Callable[[], object]:
        def run() -> None:
            filled[kind] = kinds[kind]()
            process("-m", "ebbtide", "import", package, "--db", filled[kind])()

        return run

    peer = process("-c", f"from benchmarks.anki_file import *; import_with_anki({str(package)!r})")
    *ours, anki = race(*map(into, kinds), peer, seconds=0, rounds=rounds)
    for kind, seconds in zip(kinds, ours, strict=True):
        report(f"  import .apkg, {kind}", seconds, anki, "anki")
    return filled


def transfers(cards: int, kinds: dict[str, NewDatabase], folder: Path) -> None:
    print(f"{cards:,} cards and {10 * cards:,} reviews")
    package = write_collection(folder / "deck.apkg", cards, 10 * cards)
    words = write_word_list(folder / "words.txt", cards)
    once("preview .txt", "preview", words)
    once("preview .apkg", "preview", package)
    once("import .txt, SQLite", "import", words, "--db", kinds["SQLite"]())
    filled = importing(package, kinds, rounds=1 if cards > SIZES["usual"] else 2)
    once("export .apkg, SQLite", "export", "-o", folder / "out.apkg", "--db", filled["SQLite"])
    once("export answers as .csv, SQLite", "export", "-o", folder / "out.csv", "--db", filled["SQLite"])
    for kind, url in filled.items():
        once(f"back up, {kind}", "export", "-o", folder / "all.ebbtide", "--db", url)
        once(f"restore, {kind}", "import", folder / "all.ebbtide", "--db", kinds[kind]())


def main() -> None:
    with TemporaryDirectory() as folder, databases(Path(folder)) as kinds:
        for size in sys.argv[1:] or SIZES:
            transfers(SIZES[size], kinds, Path(folder))


if __name__ == "__main__":
    main()
